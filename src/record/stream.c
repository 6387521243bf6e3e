#include "record/stream.h"

#include "base/child.h"
#include "base/io.h"
#include "base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static void start_decompressor(Stream *stream)
{
	if (stream->input->is_file && stream->input->size == 0)
		fail_data("%s: the compressed file is empty; it was probably cut short",
		          stream->input->name);
	int output[2], complaints[2];
	make_pipe(output);
	make_pipe(complaints);
	widen_pipe(output[0], BLOCK_PIPE);
	/* It may say more than a pipe holds; the start is enough. */
	(void)fcntl(complaints[1], F_SETFL, O_NONBLOCK);
	stream->decompressor =
		child_start((const char *[]){stream->input->decompressor, "-dc", NULL},
	                    (const int[]){stream->fd, output[1], complaints[1]}, NULL);
	close(output[1]);
	close(complaints[1]);
	stream->compressed_fd = stream->fd;
	stream->complaints_fd = complaints[0];
	stream->fd = output[0];
}

Stream stream_open(const Input *input, uint64_t offset, uint64_t end)
{
	Stream stream = {.input = input, .end = end, .converts = dialect.encoding != NULL};
	stream.fd = strcmp(input->path, "-") == 0 ? STDIN_FILENO : open_file(input->path, O_RDONLY);
	stream.is_regular = is_regular_file(stream.fd);
	if (offset > 0)
		stream_seek(&stream, offset);
	if (input->decompressor)
		start_decompressor(&stream);
	else if (!stream.is_regular)
		widen_pipe(stream.fd, BLOCK_PIPE);
	if (stream.converts) {
		stream.converter = iconv_open("UTF-8", dialect.encoding);
		if ((intptr_t)stream.converter == -1)
			fail_usage("--encoding: cannot convert from '%s'; iconv -l lists the names",
			           dialect.encoding);
	}
	return stream;
}

Stream stream_of_spool(const Spool *spool, uint64_t offset, uint64_t end)
{
	return (Stream){.spool = spool, .fd = -1, .offset = offset, .end = end};
}

void stream_seek(Stream *stream, uint64_t offset)
{
	if (lseek(stream->fd, (off_t)offset, SEEK_SET) < 0)
		fail_system("%s: cannot seek", stream->input->name);
	stream->offset = offset;
}

static void finish_decompressor(Stream *stream)
{
	char text[256];
	Span complaint = {text,
	                  read_some(stream->complaints_fd, text, sizeof text, stream->input->name)};
	const int status = child_wait(stream->decompressor);
	stream->decompressor = 0;
	while (complaint.size > 0 && complaint.data[0] == '\n')
		complaint = span_after(complaint, 1);
	if (status != 0)
		fail_data("%s: damaged or truncated: %s %s (%s)", stream->input->name,
		          stream->input->decompressor, describe_status(status),
		          excerpt(span_cut(&complaint, '\n')));
}

static void check_not_shrunk(const Stream *stream)
{
	struct stat now;
	if (stream->end != UINT64_MAX || (stream->is_regular && fstat(stream->fd, &now) == 0 &&
	                                  (uint64_t)now.st_size < stream->input->size))
		fail_usage("%s: the file shrank while it was read", stream->input->name);
}

static size_t fetch(Stream *stream, char *to, size_t size)
{
	if (stream->end - stream->offset < size)
		size = (size_t)(stream->end - stream->offset);
	if (size == 0)
		return 0;
	if (stream->spool)
		spool_read(stream->spool, to, size, stream->offset);
	else
		size = read_some(stream->fd, to, size, stream->input->name);
	stream->offset += size;
	if (stream->decompressor) {
		if (size == 0)
			finish_decompressor(stream);
		const off_t place = lseek(stream->compressed_fd, 0, SEEK_CUR);
		stream->stored_bytes = place > 0 ? (uint64_t)place : 0;
	} else if (!stream->spool) {
		if (size == 0)
			check_not_shrunk(stream);
		stream->stored_bytes = stream->offset;
	}
	return size;
}

static _Noreturn void fail_to_convert(const Stream *stream, size_t left)
{
	fail_data("%s: byte %" PRIu64 " is not valid %s; is --encoding right?", stream->input->name,
	          stream->offset - left + 1, dialect.encoding);
}

static void convert(Stream *stream, Buffer *to)
{
	char *in = stream->unconverted.data;
	size_t left = stream->unconverted.size;
	for (int error = E2BIG; error == E2BIG;) {
		size_t room = 2 * left + 16;
		char *out = buffer_room(to, room);
		error = iconv(stream->converter, &in, &left, &out, &room) == (size_t)-1 ? errno : 0;
		buffer_end_at(to, out);
		if (error == EILSEQ)
			fail_to_convert(stream, left);
	}
	buffer_drop(&stream->unconverted, stream->unconverted.size - left);
}

bool stream_read(Stream *stream, Buffer *to, size_t size)
{
	Buffer *target = stream->converts ? &stream->unconverted : to;
	const size_t got = fetch(stream, buffer_room(target, size), size);
	target->size += got;
	if (stream->converts && got > 0)
		convert(stream, to);
	else if (stream->unconverted.size > 0)
		fail_to_convert(stream, stream->unconverted.size);
	return got > 0;
}

void stream_close(Stream *stream)
{
	if (stream->spool)
		return;
	if (stream->decompressor) {
		kill(stream->decompressor, SIGKILL);
		(void)child_wait(stream->decompressor);
	}
	if (stream->fd != STDIN_FILENO)
		close(stream->fd);
	if (stream->input->decompressor) {
		close(stream->compressed_fd);
		close(stream->complaints_fd);
	}
	if (stream->converts)
		iconv_close(stream->converter);
	buffer_free(&stream->unconverted);
}
