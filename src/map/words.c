/* words: WORD<tab>1 for each run of bytes other than ASCII white space. */
#include "map/mapper.h"

#include "base/cpu.h"
#include "base/levels.h"

/* Edges are listed for this many bytes at a time, which stay in the nearest cache. */
enum { STRETCH = 4 * KIB };

/* Where words start and end, by turns. */
typedef struct {
	uint32_t places[1 + STRETCH + SCAN_WIDTH + 8];
} Edges;

/* Lists the edges in the stretch at `from`; returns the end of the list. */
ALWAYS_INLINE uint32_t *list_edges(VectorLevel level, uint32_t *to, Span text, size_t from,
                                   bool in_word)
{
	const size_t end = min_size(from + STRETCH, text.size);
	uint64_t carry = in_word;
	for (size_t at = from; at < end; at += SCAN_WIDTH) {
		const char *bytes = text.data + at;
		const uint64_t spaces =
			byte_mask_at(level, bytes, ' ') | range_mask_at(level, bytes, '\t', '\r');
		const uint64_t letters = mask_within(~spaces, end - at);
		to = list_many_bits_at(level, to, letters ^ (letters << 1 | carry), (uint32_t)at);
		carry = letters >> (SCAN_WIDTH - 1);
	}
	return to;
}

ALWAYS_INLINE void emit_words(VectorLevel level, Buffer *buffer, const char *text,
                              const uint32_t *edges, size_t words)
{
	static const char one[4] = "\t1\n"; /* copied with its NUL, as one store */
	const size_t added = sizeof one - 1;
	char *to = buffer_room(buffer, edges[2 * words - 1] - edges[0] + words * added);
	for (const uint32_t *edge = edges; edge < edges + 2 * words; edge += 2) {
		to = copy_padded_at(level, to, (Span){text + edge[0], edge[1] - edge[0]});
		memcpy(to, one, sizeof one);
		to += added;
	}
	buffer_end_at(buffer, to);
}

#ifdef AVX512_BODY
/* Gives each of 16 bytes four places: a letter keeps one, a word's end three, a space none. */
AVX512_BODY ALWAYS_INLINE char *emit_sixteen(char *to, const char *text, uint64_t letters,
                                             uint64_t ends)
{
	const uint64_t firsts = UINT64_C(0x1111111111111111);
	const uint64_t kept = _pdep_u64(letters, firsts) | _pdep_u64(ends, firsts) * 7;
	const __m512i places =
		_mm512_mask_set1_epi32(_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)text)),
	                               (__mmask16)ends, '\t' | '1' << 8 | '\n' << 16);
	_mm512_storeu_si512(to, _mm512_mask_compress_epi8(places, kept, places));
	return to + __builtin_popcountll(kept);
}

AVX512_BODY static void map_words_avx512(Span text, Lane *lane)
{
	uint64_t in_word = 0;
	for (size_t at = 0; at < text.size; at += SCAN_WIDTH) {
		const __m512i bytes = _mm512_loadu_si512(text.data + at);
		const uint64_t spaces =
			_mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(' ')) |
			_mm512_cmple_epu8_mask(_mm512_sub_epi8(bytes, _mm512_set1_epi8('\t')),
		                               _mm512_set1_epi8('\r' - '\t'));
		const uint64_t letters = mask_within(~spaces, text.size - at);
		const uint64_t ends = ~letters & (letters << 1 | in_word);
		char *to = buffer_room(&lane->buffer, 3 * (size_t)SCAN_WIDTH);
		for (size_t i = 0; i < SCAN_WIDTH; i += 16)
			to = emit_sixteen(to, text.data + at + i, letters >> i, ends >> i);
		buffer_end_at(&lane->buffer, to);
		in_word = letters >> (SCAN_WIDTH - 1);
		/* The size first, as the other test is hard to predict. */
		if (UNLIKELY(lane->buffer.size >= MIB) && !in_word)
			lane_relieve(lane);
	}
}
#endif

ALWAYS_INLINE void map_stretches_at(VectorLevel level, uint32_t *edges, Span text, Lane *lane)
{
	bool in_word = false;
	for (size_t from = 0; from < text.size; from += STRETCH) {
		const uint32_t *end = list_edges(level, edges + in_word, text, from, in_word);
		const size_t count = (size_t)(end - edges);
		if (count >= 2)
			emit_words(level, &lane->buffer, text.data, edges, count / 2);
		in_word = count % 2;
		if (in_word)
			edges[0] = end[-1];
		lane_relieve(lane);
	}
}

VOID_AT_EACH_LEVEL(map_stretches, (uint32_t * edges, Span text, Lane *lane), edges, text, lane)

static void map_words(const void *plan, void *state, Span text, Lane *lane)
{
	(void)plan;
#ifdef AVX512_BODY
	if (has_avx512) {
		map_words_avx512(text, lane);
		return;
	}
#endif
	map_stretches(((Edges *)state)->places, text, lane);
}

static void label_words(const void *plan, Labels *labels)
{
	(void)plan;
	labels_add(labels, span_of("word"));
	labels_add(labels, span_of("count"));
}

const MapperType words_mapper = {
	.name = "words",
	.label = label_words,
	.state_size = sizeof(Edges),
	.map_lines = map_words,
	.takes_empty_rows = true,
	.reads_text = true,
	.ignores_columns = true,
};
