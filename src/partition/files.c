/*
 * A file for each part, filled by several threads, however few descriptors there are.
 * Parts are dealt out to shards by their low bits. A block visits each shard in its turn, so
 * threads copy and write at once, each in a different shard.
 */
#include "partition/assign.h"

#include "parallel/pool.h"
#include "sys/limits.h"

#include <stdlib.h>
#include <sys/resource.h>

enum { MOST_SHARDS = 64, LEAST_BUFFER = 32, MOST_BUFFER = 128 * KIB, RESERVED_FDS = 16 };

typedef struct {
	Buffer pending;
	PartFile file;
	bool is_made;
	bool is_open;
} Part;

typedef struct {
	Turn turn;
	Part *parts;
	size_t spare_fds; /* how many more of its parts may stay open */
	char apart[CACHE_GAP];
} Shard;

typedef struct {
	uint32_t start;
	uint32_t size; /* with the LF */
	uint32_t part;
} Row;

/* A block's rows, shard after shard. */
typedef struct {
	Row *items;
	size_t capacity;
} Lines;

typedef struct {
	Parts parts;
	const Directory *directory;
	Span header;
	size_t part_count;
	size_t buffer_size;
	size_t threads;
	Lines *rows; /* of each worker */
	size_t shard_bits;
	size_t shard_count;
	Shard shards[MOST_SHARDS];
} PartFiles;

static Part *part_numbered(const PartFiles *files, size_t number)
{
	return &files->shards[number & (files->shard_count - 1)].parts[number >> files->shard_bits];
}

/* The parts that are written first stay open; the others are opened for each write. */
static void write_part(PartFiles *files, size_t number, Span bytes, bool is_last)
{
	Shard *shard = &files->shards[number & (files->shard_count - 1)];
	Part *part = part_numbered(files, number);
	if (!part->is_open) {
		char *name = part_name(NULL, number);
		part->file = part_open(files->directory, name,
		                       part->is_made ? PART_APPEND : PART_CREATE);
		free(name);
		if (!part->is_made)
			sink_write(&part->file.sink, files->header);
		part->is_made = true;
		part->is_open = shard->spare_fds > 0;
		shard->spare_fds -= part->is_open;
	}
	sink_write(&part->file.sink, bytes);
	if (is_last || !part->is_open)
		part_close(&part->file);
}

/* Writes are whole buffers, which the system stores fastest, so a line may be cut in two. */
static void add_overflowing(PartFiles *files, size_t number, Span line)
{
	Buffer *pending = &part_numbered(files, number)->pending;
	if (!pending->data)
		buffer_grow(pending, files->buffer_size);
	const size_t fitting = min_size(line.size, files->buffer_size - pending->size);
	buffer_add(pending, (Span){line.data, fitting});
	line = span_after(line, fitting);
	if (pending->size < files->buffer_size)
		return;
	write_part(files, number, buffer_span(pending), false);
	const size_t whole = line.size - line.size % files->buffer_size;
	if (whole > 0)
		write_part(files, number, (Span){line.data, whole}, false);
	buffer_set(pending, span_after(line, whole));
}

static void add_to_shard(PartFiles *files, Part *parts, const char *text, const Row *rows,
                         const Row *end)
{
	const size_t bits = files->shard_bits, limit = files->buffer_size;
	for (const Row *row = rows; row < end; row++) {
		Part *part = &parts[row->part >> bits];
		const Span line = {text + row->start, row->size};
		const size_t size = part->pending.size;
		if (LIKELY(size > 0 && size + line.size < limit)) {
			part->pending.size = size + line.size;
			copy_padded(part->pending.data + size, line);
		} else {
			add_overflowing(files, row->part, line);
		}
	}
}

/* A stable counting sort. `ends` starts as zeros, and tells where each shard's rows end. */
static void sort_by_shard(Row *rows, size_t *ends, size_t shard_count, Grid grid,
                          const uint32_t *parts)
{
	const size_t mask = shard_count - 1;
	for (size_t row = 0; row < grid.rows; row++)
		ends[parts[row] & mask]++;
	for (size_t shard = 0, start = 0; shard < shard_count; shard++) {
		const size_t count = ends[shard];
		ends[shard] = start;
		start += count;
	}
	for (size_t row = 0; row < grid.rows; row++) {
		const Span line = grid_line(&grid, row);
		rows[ends[parts[row] & mask]++] = (Row){(uint32_t)(line.data - grid.text),
		                                        (uint32_t)line.size + 1, parts[row]};
	}
}

static void add_block(Parts *self, size_t worker, const Block *block, const Grid *grid,
                      const uint32_t *parts)
{
	PartFiles *files = (PartFiles *)self;
	Lines *rows = &files->rows[worker];
	size_t ends[MOST_SHARDS] = {0};
	rows->items = grow(rows->items, &rows->capacity, grid->rows, sizeof(Row));
	sort_by_shard(rows->items, ends, files->shard_count, *grid, parts);
	for (size_t i = 0; i < files->shard_count; i++) {
		Shard *shard = &files->shards[i];
		turn_wait(&shard->turn, block->number);
		add_to_shard(files, shard->parts, grid->text, rows->items + (i ? ends[i - 1] : 0),
		             rows->items + ends[i]);
		turn_pass(&shard->turn);
	}
}

static void close_shard(void *context, size_t worker, size_t shard)
{
	(void)worker;
	PartFiles *files = context;
	for (size_t number = shard; number < files->part_count; number += files->shard_count) {
		Buffer *pending = &part_numbered(files, number)->pending;
		write_part(files, number, buffer_span(pending), true);
		buffer_free(pending);
	}
	free(files->shards[shard].parts);
}

/* Half of what is left, as some may have been inherited. */
static size_t usable_fds(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur < RESERVED_FDS + 2)
		return 1;
	return ((limit.rlim_cur < MIB ? (size_t)limit.rlim_cur : MIB) - RESERVED_FDS) / 2;
}

static void files_init(PartFiles *files, const Directory *directory, size_t part_count)
{
	const size_t threads = thread_count();
	*files = (PartFiles){
		.parts = {add_block},
		.directory = directory,
		.part_count = part_count,
		.buffer_size =
			clamp_size(memory_budget() / 2 / part_count, LEAST_BUFFER, MOST_BUFFER),
		.threads = threads,
		.rows = allocate(threads, sizeof(Lines)),
	};
	const size_t fds = usable_fds();
	const size_t most =
		min_size(min_size(4 * threads - 3, MOST_SHARDS), min_size(part_count, fds));
	while ((size_t)2 << files->shard_bits <= most)
		files->shard_bits++;
	files->shard_count = (size_t)1 << files->shard_bits;
	const size_t room = ((part_count >> files->shard_bits) + 1) * sizeof(Part) + CACHE_GAP;
	for (size_t i = 0; i < files->shard_count; i++)
		files->shards[i] = (Shard){.turn = TURN_INIT,
		                           .parts = allocate(1, room),
		                           .spare_fds = (fds >> files->shard_bits) - 1};
}

void partition_to_files(const Stage *stage, Partitioner *partitioner, Source *source,
                        const Directory *directory, Span header)
{
	PartFiles files;
	files_init(&files, directory, partitioner->part_count);
	files.header = header;
	assign_parts(stage, partitioner, source, &files.parts, NULL);
	run_jobs(files.shard_count, files.threads, close_shard, &files);
	for (size_t i = 0; i < files.threads; i++)
		free(files.rows[i].items);
	free(files.rows);
}
