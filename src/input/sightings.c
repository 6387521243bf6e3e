#include "input/sightings.h"

#include "base/message.h"

#include <pthread.h>
#include <stdatomic.h>

enum { SAMPLED_LINES = 100, NOT_NEAR = INT32_MAX };

typedef struct {
	atomic_bool was_sought;
	atomic_bool was_seen;
	Buffer nearest;
	size_t distance;
} Sighting;

struct Sightings {
	const Selectors *wanted;
	pthread_mutex_t lock; /* over the near names */
	Sighting columns[];
};

Sightings *sightings_new(const Selectors *wanted)
{
	Sightings *sightings = allocate(1, sizeof *sightings + wanted->count * sizeof(Sighting));
	sightings->wanted = wanted;
	pthread_mutex_init(&sightings->lock, NULL);
	for (size_t i = 0; i < wanted->count; i++)
		sightings->columns[i].distance = NOT_NEAR;
	return sightings;
}

void sightings_note(Sightings *sightings, const Rows *rows, size_t column)
{
	Sighting *sighting = &sightings->columns[column];
	if (sighting->was_seen || rows->count == 0)
		return;
	size_t row = 0;
	while (row < rows->count && rows->columns[column].cells[row].data == absent_cell().data)
		row++;
	if (row < rows->count)
		sighting->was_seen = true;
	sighting->was_sought = true;
}

static bool is_unseen(const Sighting *sighting)
{
	return sighting->was_sought && !sighting->was_seen;
}

/* As path is the end of request.path. */
static bool is_end_of(Span end, Span path)
{
	return path.size > end.size && path.data[path.size - end.size - 1] == '.' &&
	       span_equal_folded(span_after(path, path.size - end.size), end);
}

/* Ties go by the bytes, so that the order of the blocks does not matter. */
static void try_name(Sighting *sighting, Span typo, Span name)
{
	Nearest nearest = {.typo = typo};
	nearest_try(&nearest, name);
	const size_t distance = is_end_of(typo, name) ? 1
	                        : nearest.name.data   ? nearest.distance
	                                              : NOT_NEAR;
	if (distance == NOT_NEAR || distance > sighting->distance || span_equal(name, typo) ||
	    (distance == sighting->distance &&
	     span_compare(name, buffer_span(&sighting->nearest)) >= 0))
		return;
	sighting->distance = distance;
	buffer_set(&sighting->nearest, name);
}

/* For item.skew, which --each gives, the record's items[0].sku is tried as item.sku. */
static void try_in_element(Sighting *sighting, Span typo, Span path)
{
	Span element = typo;
	element = span_cut(&element, '.');
	Buffer name = {0};
	for (span_cut(&path, ']'); path.size > 0; span_cut(&path, ']')) {
		buffer_set(&name, element);
		buffer_add(&name, path);
		try_name(sighting, typo, buffer_span(&name));
	}
	buffer_free(&name);
}

static void try_names(Sightings *sightings, const Names *names)
{
	pthread_mutex_lock(&sightings->lock);
	for (size_t i = 0; i < sightings->wanted->count; i++) {
		const Selector *wanted = &sightings->wanted->items[i];
		Sighting *sighting = &sightings->columns[i];
		for (size_t name = 0; name < names->count && !sighting->was_seen; name++)
			if (wanted->kind == SELECT_ELEMENT)
				try_in_element(sighting, wanted->text, names->names[name]);
			else if (wanted->kind == SELECT_NAMED)
				try_name(sighting, wanted->text, names->names[name]);
	}
	pthread_mutex_unlock(&sightings->lock);
}

static bool awaits_a_name(const Sightings *sightings)
{
	for (size_t i = 0; i < sightings->wanted->count; i++) {
		const SelectorKind kind = sightings->wanted->items[i].kind;
		if ((kind == SELECT_NAMED || kind == SELECT_ELEMENT) &&
		    !sightings->columns[i].was_seen)
			return true;
	}
	return false;
}

void sightings_sample(Sightings *sightings, const Block *block)
{
	const Dialect *dialect = block->input->dialect;
	if (block->before >= SAMPLED_LINES || !names_own_fields(dialect) ||
	    !awaits_a_name(sightings))
		return;
	Names names = {0};
	Span lines = block->text;
	for (uint64_t line = block->before; line < SAMPLED_LINES && lines.size > 0; line++)
		dialect->format->picker->list_names(&names, span_cut(&lines, '\n'));
	try_names(sightings, &names);
	names_free(&names);
}

/* A name may have several columns, as when one takes some of its characters. */
static bool is_first_of_name(const Selectors *wanted, size_t column)
{
	for (size_t i = 0; i < column; i++)
		if (wanted->items[i].kind == wanted->items[column].kind &&
		    span_equal(wanted->items[i].text, wanted->items[column].text))
			return false;
	return true;
}

void sightings_warn(const Sightings *sightings)
{
	for (size_t i = 0; i < sightings->wanted->count; i++) {
		const Sighting *sighting = &sightings->columns[i];
		if (!is_unseen(sighting) || !is_first_of_name(sightings->wanted, i))
			continue;
		const char *name = excerpt(sightings->wanted->items[i].text);
		if (sighting->distance == NOT_NEAR)
			warn("no record had '%s'", name);
		else
			warn("no record had '%s'; did you mean '%s'?", name,
			     excerpt(buffer_span(&sighting->nearest)));
	}
}
