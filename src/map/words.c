/* words: WORD<tab>1 for each run of bytes other than ASCII white space. */
#include "map/mapper.h"

#include "base/scan.h"

/* Edges are listed for this many bytes at a time, which stay in the nearest cache. */
enum { STRETCH = 4 * KIB };

/* Where words start and end, by turns. */
typedef struct {
	uint32_t places[1 + STRETCH + SCAN_WIDTH + 4];
} Edges;

/* Lists the edges in the stretch at `from`; returns the end of the list. */
static uint32_t *list_edges(uint32_t *to, Span text, size_t from, bool in_word)
{
	const size_t end = min_size(from + STRETCH, text.size);
	uint64_t carry = in_word;
	for (size_t at = from; at < end; at += SCAN_WIDTH) {
		const char *bytes = text.data + at;
		const uint64_t spaces = byte_mask(bytes, ' ') | range_mask(bytes, '\t', '\r');
		const uint64_t letters = mask_within(~spaces, end - at);
		to = list_bits(to, letters ^ (letters << 1 | carry), (uint32_t)at);
		carry = letters >> (SCAN_WIDTH - 1);
	}
	return to;
}

static void emit_words(Buffer *buffer, const char *text, const uint32_t *edges, size_t words)
{
	static const char one[4] = "\t1\n"; /* copied with its NUL, as one store */
	const size_t added = sizeof one - 1;
	char *to = buffer_room(buffer, edges[2 * words - 1] - edges[0] + words * added);
	for (const uint32_t *edge = edges; edge < edges + 2 * words; edge += 2) {
		to = copy_padded(to, (Span){text + edge[0], edge[1] - edge[0]});
		memcpy(to, one, sizeof one);
		to += added;
	}
	buffer_end_at(buffer, to);
}

static void map_words(const void *plan, void *state, const Block *block, MapOutput *output)
{
	(void)plan;
	uint32_t *const edges = ((Edges *)state)->places;
	bool in_word = false;
	for (size_t from = 0; from < block->text.size; from += STRETCH) {
		const uint32_t *end = list_edges(edges + in_word, block->text, from, in_word);
		const size_t count = (size_t)(end - edges);
		if (count >= 2)
			emit_words(&output->lane.buffer, block->text.data, edges, count / 2);
		in_word = count % 2;
		if (in_word)
			edges[0] = end[-1];
		lane_relieve(&output->lane);
	}
}

const MapperType words_mapper = {.name = "words", .state_size = sizeof(Edges), .map = map_words};
