#include "map/csv.h"

#include "input/csv.h"
#include "map/escape.h"

/* Both places move a whole record at a time, so a record can be begun again. */
typedef struct {
	const char *record;
	char *row;
	const char *end;
	char separator;
	Notes *notes;
} Cursor;

/* `line_end` is the record's LF, and `out` is where that of its row belongs. */
ALWAYS_INLINE void end_row(Cursor *cursor, const char *line_end, char *out, size_t separators)
{
	Notes *notes = cursor->notes;
	const char *record = cursor->record;
	cursor->record = line_end + 1;
	if (UNLIKELY(is_blank(*record) || *record == cursor->separator || record[1] == '"') &&
	    is_blank_row(span_between(record, line_end))) {
		out = cursor->row;
	} else if (UNLIKELY(header_suspects(&notes->header, cursor->row, separators)) &&
	           !notes_admit(notes, span_between(record, line_end),
	                        span_between(cursor->row, out), separators)) {
		return;
	}
	*out = '\n';
	cursor->row = out + 1;
	notes->rows++;
}

static void end_broken_record(Cursor *cursor, const char *opening)
{
	const char *line_end = memchr(opening, '\n', (size_t)(cursor->end - opening));
	const Span record = span_between(cursor->record, line_end);
	bad_add(&cursor->notes->aside, (BadRecord){.reason = BROKEN_QUOTING, .record = record});
	cursor->record = line_end + 1;
}

static void decode_any_record(Cursor *cursor)
{
	char *out = cursor->row;
	const char *at = cursor->record;
	size_t separators = 0;
	for (;; at++, separators++) {
		if (*at == '"') {
			const char *closing = closing_quote(at, cursor->end);
			if (!closing || !closes_field(closing, cursor->separator)) {
				end_broken_record(cursor, at);
				return;
			}
			for (at++; at < closing; at += *at == '"' ? 2 : 1)
				out = write_byte(out, *at);
			at++;
		}
		while (*at != cursor->separator && *at != '\n')
			out = write_byte(out, *at++);
		if (*at == '\n')
			break;
		*out++ = '\t';
	}
	end_row(cursor, at, out, separators);
}

/* Goes on to the end, or to a record at or shortly before one whose quoting is not regular. */
static void decode_regular_records(Cursor *shared)
{
	Cursor cursor = *shared;
	QuoteScan scan = quote_scan_start();
	const char *copied = cursor.record;
	char *out = cursor.row;
	size_t separators = 0;
	for (const char *chunk = copied; chunk < cursor.end; chunk += SCAN_WIDTH) {
		const size_t left = (size_t)(cursor.end - chunk);
		const QuoteMasks masks = quote_scan(&scan, chunk, left, cursor.separator);
		const uint64_t rare = range_mask(chunk, '\t', '\r') & ~masks.separators;
		uint64_t stops = masks.syntax | masks.separators | rare;
		stops = mask_within(stops, masks.irregular ? lowest_bit(masks.irregular) : left);
		for (; stops; stops &= stops - 1) {
			const uint32_t place = lowest_bit(stops);
			const size_t is_separator = masks.separators >> place & 1;
			out = copy_padded(out, span_between(copied, chunk + place));
			copied = chunk + place + 1;
			*out = '\t';
			out += is_separator;
			separators += is_separator;
			if (!(rare >> place & 1))
				continue;
			if (masks.record_ends >> place & 1) {
				end_row(&cursor, chunk + place, out, separators);
				out = cursor.row;
				separators = 0;
			} else {
				out = write_byte(out, chunk[place]);
			}
		}
		if (masks.irregular)
			break;
	}
	*shared = cursor;
}

void csv_decode(Span records, Buffer *tsv, Notes *notes)
{
	Cursor cursor = {records.data, buffer_room(tsv, 2 * records.size), span_end(records),
	                 dialect.separator.data[0], notes};
	while (cursor.record < cursor.end) {
		decode_regular_records(&cursor);
		const char *record = cursor.record;
		if (record == cursor.end)
			break;
		decode_any_record(&cursor);
		doubt_quotes(&notes->doubts, span_between(record, cursor.record - 1));
	}
	buffer_end_at(tsv, cursor.row);
}
