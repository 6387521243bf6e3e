#include "sys/spool.h"

#include "base/message.h"
#include "base/scan.h"
#include "sys/io.h"
#include "sys/limits.h"
#include "sys/temp.h"

#include <unistd.h>

static void write_to_file(Spool *spool, Span bytes)
{
	if (spool->fd < 0)
		spool->fd = temp_unnamed();
	if (!try_write(spool->fd, bytes))
		fail_system("%s: cannot write a temporary file (-T chooses another directory)",
		            temp_dir());
	file_bytes_written += bytes.size;
}

static void spool_write(Sink *sink, Span bytes)
{
	Spool *spool = (Spool *)sink;
	spool->size += bytes.size;
	if (spool->tail.size + bytes.size <= spool->memory_limit) {
		buffer_add(&spool->tail, bytes);
		return;
	}
	write_to_file(spool, buffer_span(&spool->tail));
	write_to_file(spool, bytes);
	spool->tail.size = 0;
}

Spool spool_new(size_t memory_limit)
{
	return (Spool){.sink = {spool_write}, .memory_limit = memory_limit, .fd = -1};
}

void spool_read(const Spool *spool, char *to, size_t size, uint64_t offset)
{
	const uint64_t on_disk = spool->size - spool->tail.size;
	size_t done = 0;
	if (offset < on_disk) {
		done = size_within(size, on_disk - offset);
		if (read_at(spool->fd, to, done, offset, temp_dir()) != done)
			fail_usage("%s: a temporary file was cut short", temp_dir());
		file_bytes_read += done;
	}
	if (done < size)
		memcpy(to + done, spool->tail.data + (offset + done - on_disk), size - done);
}

void spool_replay_range(const Spool *spool, uint64_t offset, uint64_t size, Buffer *lines,
                        Sink *sink)
{
	for (const uint64_t end = offset + size; offset < end;) {
		const size_t step = size_within(block_size(), end - offset);
		char *fresh = buffer_room(lines, step);
		spool_read(spool, fresh, step, offset);
		offset += step;
		const size_t ended = whole_lines_size((Span){fresh, step});
		const size_t whole = lines->size + ended;
		lines->size += step;
		if (ended > 0 && whole >= block_size() / 2) {
			sink_write(sink, (Span){lines->data, whole});
			buffer_drop(lines, whole);
		}
	}
}

void spool_replay(const Spool *spool, Sink *sink)
{
	Buffer lines = {0};
	spool_replay_range(spool, 0, spool->size, &lines, sink);
	sink_write(sink, buffer_span(&lines));
	buffer_free(&lines);
}

void spool_clear(Spool *spool)
{
	if (spool->fd >= 0)
		close(spool->fd);
	buffer_free(&spool->tail);
	*spool = spool_new(spool->memory_limit);
}
