/*
 * The fast path of --json. Most lines differ from an earlier one only in their leaves. What lies
 * between the leaves is then compared, not parsed, and each path ends at the same leaf as before.
 */
#ifndef MR_INPUT_JSON_SHAPES_H
#define MR_INPUT_JSON_SHAPES_H

#include "input/json_paths.h"

/* For one set of paths. Zero-initialise it. Its memory is bounded. */
typedef struct {
	struct JsonJoint *first;
	size_t misses; /* since it was last emptied */
	size_t misses_in_a_row;
	Arena arena;
} JsonShapes;

/* If the line is valid and has a known shape, sets the paths' values and returns its LF. */
const char *json_shapes_match(JsonShapes *shapes, JsonPaths *paths, JsonScanner *scanner,
                              const char *line);
/* `line` is without its LF, and json_find has just gone through it. */
void json_shapes_learn(JsonShapes *shapes, const JsonPaths *paths, Span line);

#endif
