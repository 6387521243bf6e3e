#include "map/header.h"

#include "base/memory.h"
#include "base/scan.h"
#include "base/utf8.h"

#include <ctype.h>
#include <stdlib.h>

enum { FIRST_WIDE_BYTE = 0x80 };

/* Spreadsheets pad with no-break spaces too. */
Span unpadded(Span name)
{
	const Span space = span_of("\xc2\xa0");
	for (;;) {
		name = span_trim(name);
		if (span_starts_with(name, space))
			name = span_after(name, space.size);
		else if (name.size >= space.size &&
		         span_equal(span_after(name, name.size - space.size), space))
			name.size -= space.size;
		else
			return name;
	}
}

static Span bare(Span name)
{
	name = unpadded(name);
	if (name.size >= 2 && name.data[0] == '"' && span_end(name)[-1] == '"')
		return unpadded((Span){name.data + 1, name.size - 2});
	return name;
}

void header_add_names(Buffer *to, Span row)
{
	size_t size = to->size;
	while (row.size > 0) {
		const Span name = bare(span_cut(&row, '\t'));
		utf8_add_lower(to, name);
		buffer_add_byte(to, '\t');
		size = name.size > 0 ? to->size : size;
	}
	to->size = size;
}

/* Beyond ASCII, another case may have any other bytes. */
static void expect_name(Header *header, Span name)
{
	const unsigned char first = (unsigned char)name.data[0],
			    last = (unsigned char)span_end(name)[-1];
	const uint32_t seconds = name.size > 1 && is_ascii((Span){name.data, 2})
	                                 ? UINT32_C(1) << ((unsigned char)name.data[1] & 31)
	                                 : UINT32_MAX;
	header->starts[first] |= seconds;
	header->starts[toupper(first)] |= seconds;
	header->ends[last] = header->ends[toupper(last)] = true;
	for (size_t byte = FIRST_WIDE_BYTE; byte <= UINT8_MAX && !is_ascii(name); byte++) {
		header->starts[byte] |= first >= FIRST_WIDE_BYTE ? UINT32_MAX : 0;
		header->ends[byte] |= last >= FIRST_WIDE_BYTE;
	}
}

void header_learn(Header *header, Span row)
{
	*header = (Header){.width = SIZE_MAX, .names = header->names, .scratch = header->scratch};
	header->names.size = 0;
	if (row.size == 0)
		return;
	header->width = count_byte(row, '\t') + 1;
	for (const char *padding = " \t\"\xc2"; *padding; padding++)
		header->starts[(unsigned char)*padding] = UINT32_MAX;
	buffer_add_byte(&header->names, '\t');
	header_add_names(&header->names, row);
	size_t count = 0;
	for (Span rest = buffer_span(&header->names); rest.size > 0;) {
		const Span name = span_cut(&rest, '\t');
		count += name.size > 0;
		if (name.size > 0)
			expect_name(header, name);
	}
	if (count < 2)
		header->names.size = 0;
}

void header_free(Header *header)
{
	buffer_free(&header->names);
	buffer_free(&header->scratch);
}

static int by_bytes(const void *a, const void *b)
{
	return span_compare(*(const Span *)a, *(const Span *)b);
}

/* Adds the names that are not empty, in byte order. */
static void add_sorted(Buffer *to, Span names)
{
	const size_t count = count_byte(names, '\t');
	Span *sorted = allocate(count, sizeof(Span));
	for (size_t i = 0; i < count; i++)
		sorted[i] = span_cut(&names, '\t');
	qsort(sorted, count, sizeof(Span), by_bytes);
	for (size_t i = 0; i < count; i++)
		if (sorted[i].size > 0)
			buffer_add(to, (Span){sorted[i].data, sorted[i].size + 1});
	free(sorted);
}

static bool is_shuffle_of(Span names, Span others)
{
	Buffer first = {0}, second = {0};
	add_sorted(&first, names);
	add_sorted(&second, others);
	const bool is_same = span_equal(buffer_span(&first), buffer_span(&second));
	buffer_free(&first);
	buffer_free(&second);
	return is_same;
}

/* Judges by the last byte and the first value, which rules out nearly every record. */
static bool may_be_names(Header *header, Span row)
{
	row = span_trim(row);
	if (header->names.size == 0 || row.size == 0)
		return false;
	const char last = span_end(row)[-1];
	if (!header->ends[(unsigned char)last] && last != '"' && last != '\xa0')
		return false;
	buffer_set(&header->scratch, span_of("\t"));
	header_add_names(&header->scratch, span_cut(&row, '\t'));
	return span_find(buffer_span(&header->names), buffer_span(&header->scratch));
}

static bool has_value_past(Span row, size_t width)
{
	for (size_t i = 0; i < width; i++)
		(void)span_cut(&row, '\t');
	return span_trim(row).size > 0;
}

RowKind header_judge(Header *header, Span row, size_t tabs)
{
	if (tabs >= header->width && has_value_past(row, header->width))
		return ROW_WIDE;
	if (!may_be_names(header, row))
		return ROW_RECORD;
	header->scratch.size = 1;
	header_add_names(&header->scratch, row);
	const Span names = buffer_span(&header->names), own = buffer_span(&header->scratch);
	if (span_equal(names, own))
		return ROW_HEADER;
	return is_shuffle_of(names, own) ? ROW_SHUFFLED : ROW_RECORD;
}
