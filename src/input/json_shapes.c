#include "input/json_shapes.h"

enum {
	WORD = sizeof(uint64_t),
	LONGEST_JOINT = 256,
	MOST_CHOICES = 24,
	MOST_HELD = 256 * KIB,
	/* Then the shapes are forgotten, as the input may have moved on to others. */
	MOST_MISSES = 50000,
	/* After so many misses in a row, only one line in as many is tried. */
	PATIENCE = 16,
	NO_LEAF = MOST_LEAVES,
};

/* The text before a leaf, or from the last leaf through the LF. Shapes share their first joints. */
typedef struct JsonJoint {
	uint64_t words[2], masks[2]; /* of its start */
	Span text;
	struct JsonJoint *next;  /* the choices after the leaf */
	struct JsonJoint *other; /* the next choice here; longer ones come first */
	size_t depth;            /* of the leaf */
	uint16_t *leaves;        /* if it ends the line: where each path leads */
} Joint;

/* No joint goes on past a LF, so this stops within the padding. */
static bool has_long_text(const char *at, Span text)
{
	size_t done = 2 * (size_t)WORD;
	while (done + WORD < text.size && load_little(at + done) == load_little(text.data + done))
		done += WORD;
	return done + WORD >= text.size &&
	       load_little(at + text.size - WORD) == load_little(span_end(text) - WORD);
}

ALWAYS_INLINE bool has_joint(const char *at, const Joint *joint)
{
	return (((load_little(at) ^ joint->words[0]) & joint->masks[0]) |
	        ((load_little(at + WORD) ^ joint->words[1]) & joint->masks[1])) == 0 &&
	       (joint->text.size <= sizeof joint->words || has_long_text(at, joint->text));
}

ALWAYS_INLINE const char *match_at(VectorLevel level, JsonShapes *shapes, JsonPaths *paths,
                                   JsonScanner *scanner, const char *line)
{
	if (UNLIKELY(shapes->misses_in_a_row > PATIENCE) && shapes->misses_in_a_row % PATIENCE > 0)
		return NULL;
	Span leaves[NO_LEAF + 1], *leaf = leaves;
	const Joint *joint = shapes->first;
	const char *at = line;
	for (;; joint = joint->next) {
		while (joint && UNLIKELY(!has_joint(at, joint)))
			joint = joint->other;
		if (UNLIKELY(!joint))
			return NULL;
		const char *start = at + joint->text.size;
		if (joint->leaves)
			break;
		at = json_skip_at(level, scanner, start, joint->depth);
		if (UNLIKELY(!at))
			return NULL;
		*leaf++ = span_between(start, at);
	}
	shapes->misses_in_a_row = 0;
	leaves[NO_LEAF] = (Span){0};
	for (size_t i = 0; i < paths->count; i++)
		paths->values[i] = leaves[joint->leaves[i]];
	return at + joint->text.size - 1;
}

AT_EACH_LEVEL(const char *, match,
              (JsonShapes * shapes, JsonPaths *paths, JsonScanner *scanner, const char *line),
              shapes, paths, scanner, line)

const char *json_shapes_match(JsonShapes *shapes, JsonPaths *paths, JsonScanner *scanner,
                              const char *line)
{
	return match(shapes, paths, scanner, line);
}

static Joint *new_joint(Arena *arena, Span text, Joint *other)
{
	Joint *joint = arena_take(arena, sizeof *joint);
	char start[sizeof joint->words] = {0}, mask[sizeof start] = {0};
	memcpy(start, text.data, min_size(text.size, sizeof start));
	memset(mask, UINT8_MAX, min_size(text.size, sizeof mask));
	*joint = (Joint){{load_little(start), load_little(start + WORD)},
	                 {load_little(mask), load_little(mask + WORD)},
	                 arena_copy(arena, text),
	                 .other = other};
	return joint;
}

/* Finds it among the choices, or adds it. NULL if there is no room. */
static Joint *choice_of(Arena *arena, Joint **choices, Span text)
{
	size_t count = 0;
	for (Joint *joint = *choices; joint; joint = joint->other, count++)
		if (span_equal(joint->text, text))
			return joint;
	if (count == MOST_CHOICES || text.size > LONGEST_JOINT)
		return NULL;
	while (*choices && (*choices)->text.size > text.size)
		choices = &(*choices)->other;
	return *choices = new_joint(arena, text, *choices);
}

/* NULL if some path ends at a value that another goes into. */
static uint16_t *leaves_of(Arena *arena, const JsonPaths *paths)
{
	uint16_t *leaves = arena_take(arena, (paths->count + 1) * sizeof *leaves);
	for (size_t i = 0; i < paths->count; i++) {
		const char *value = paths->values[i].data;
		uint16_t leaf = value ? 0 : NO_LEAF;
		while (leaf < paths->leaf_count && paths->leaves[leaf].value.data != value)
			leaf++;
		if (value && leaf == paths->leaf_count)
			return NULL;
		leaves[i] = leaf;
	}
	return leaves;
}

void json_shapes_learn(JsonShapes *shapes, const JsonPaths *paths, Span line)
{
	Arena *arena = &shapes->arena;
	shapes->misses_in_a_row++;
	if (++shapes->misses == MOST_MISSES) {
		arena_free(arena);
		*shapes = (JsonShapes){0};
	}
	if (arena->held > MOST_HELD || paths->leaf_count > MOST_LEAVES || paths->count == 0)
		return;
	uint16_t *leaves = leaves_of(arena, paths);
	Joint **choices = &shapes->first;
	const char *at = line.data;
	for (size_t i = 0; leaves && i <= paths->leaf_count; i++) {
		const JsonLeaf *leaf = i < paths->leaf_count ? &paths->leaves[i] : NULL;
		const char *end = leaf ? leaf->value.data : span_end(line) + 1;
		Joint *joint = choice_of(arena, choices, span_between(at, end));
		if (!joint)
			return;
		if (!leaf) {
			joint->leaves = leaves;
			return;
		}
		joint->depth = leaf->depth;
		choices = &joint->next;
		at = span_end(leaf->value);
	}
}
