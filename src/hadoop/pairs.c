#include "hadoop/pairs.h"

#include "base/message.h"
#include "base/options.h"

enum { ESCAPE = 0x08, ESCAPED_ESCAPE = 'a', ESCAPED_TAB = 'b' };

PairSettings pairs = {.key_fields = 1, .cut = {"\t", 1}, .join = {"\t", 1}, .key_separator = '\t'};

static Span parse_pair_separator(Span name, Span value)
{
	if (value.size == 0 || span_has(value, '\n') || span_has(value, '\r'))
		fail_usage("--hadoop %s: a separator is one or more bytes, and no line end",
		           excerpt(name));
	return value;
}

void pairs_set(const char *setting)
{
	Span value = span_of(setting);
	const Span name = span_cut(&value, '=');
	pairs.is_on = true;
	if (span_is(name, "key-fields"))
		pairs.key_fields = max_size(1, parse_count(value.size ? value.data : "", 0,
		                                           INT32_MAX, "--hadoop key-fields"));
	else if (span_is(name, "cut"))
		pairs.cut = parse_pair_separator(name, value);
	else if (span_is(name, "join"))
		pairs.join = parse_pair_separator(name, value);
	else if (span_is(name, "output"))
		pairs.output = parse_pair_separator(name, value);
	else if (span_is(name, "key-separator") && value.size == 1)
		pairs.key_separator = value.data[0];
	else if (span_is(name, "key-separator"))
		fail_usage("--hadoop key-separator: '%s' is not one byte", excerpt(value));
	else if (strcmp(setting, "as-printed") == 0)
		pairs.as_printed = true;
	else if (strcmp(setting, "string-hash") == 0)
		pairs.hashes_strings = true;
	else if (strcmp(setting, "largest-first") == 0)
		pairs.largest_first = true;
	else if (strcmp(setting, "pairs") != 0)
		fail_usage("--hadoop: '%s' is no setting; mr-hadoop(7) lists them",
		           excerpt(span_of(setting)));
}

static char *pack_key(char *out, Span key)
{
	for (size_t i = 0; i < key.size; i++) {
		char byte = key.data[i];
		if (UNLIKELY(byte == ESCAPE || byte == '\t')) {
			*out++ = ESCAPE;
			byte = byte == ESCAPE ? ESCAPED_ESCAPE : ESCAPED_TAB;
		}
		*out++ = byte;
	}
	return out;
}

char *unpack_key(char *out, Span packed)
{
	for (size_t i = 0; i < packed.size; i++) {
		char byte = packed.data[i];
		if (UNLIKELY(byte == ESCAPE) && i + 1 < packed.size &&
		    (packed.data[i + 1] == ESCAPED_ESCAPE || packed.data[i + 1] == ESCAPED_TAB))
			byte = packed.data[++i] == ESCAPED_TAB ? '\t' : ESCAPE;
		*out++ = byte;
	}
	return out;
}

size_t end_lines_at_crs(Buffer *bytes, size_t from)
{
	const size_t start = from - (from > 0);
	for (size_t at = start; at + 1 < bytes->size; at++) {
		char *cr = memchr(bytes->data + at, '\r', bytes->size - 1 - at);
		if (!cr)
			break;
		if (cr[1] != '\n')
			*cr = '\n';
		at = (size_t)(cr - bytes->data);
	}
	return start;
}

/* Removes the key and its separator. A line with too few separators is all key. */
static Span cut_key(Span *line)
{
	const Span whole = *line;
	const char *end = whole.data;
	for (size_t field = 0; field < pairs.key_fields; field++) {
		end = pairs.cut.size == 1 ? memchr(line->data, pairs.cut.data[0], line->size)
		                          : span_find(*line, pairs.cut);
		if (!end) {
			*line = span_after(whole, whole.size);
			return whole;
		}
		*line = span_between(end + pairs.cut.size, span_end(whole));
	}
	return span_between(whole.data, end);
}

typedef enum { PACK, KEEP, UNPACK } KeyChange;

ALWAYS_INLINE void rewrite(PairAdaptor *adaptor, Span lines, KeyChange change)
{
	const Span separator = adaptor->separator;
	Buffer *to = &adaptor->lines;
	while (lines.size > 0) {
		Span value = span_cut(&lines, '\n');
		const Span key = change == UNPACK ? span_cut(&value, '\t') : cut_key(&value);
		char *out = buffer_room(to, 2 * key.size + separator.size + value.size + 1);
		out = change == PACK     ? pack_key(out, key)
		      : change == UNPACK ? unpack_key(out, key)
		                         : copy_padded(out, key);
		for (size_t i = 0; i < separator.size; i++)
			*out++ = separator.data[i];
		out = copy_padded(out, value);
		if (lines.size > 0 || !adaptor->is_mid_line)
			*out++ = '\n';
		buffer_end_at(to, out);
		if (to->size >= MIB || lines.size == 0) {
			sink_write(adaptor->next, buffer_span(to));
			to->size = 0;
		}
	}
}

static void write_packed(Sink *sink, Span lines)
{
	rewrite((PairAdaptor *)sink, lines, PACK);
}

static void write_rejoined(Sink *sink, Span lines)
{
	rewrite((PairAdaptor *)sink, lines, KEEP);
}

static void write_unpacked(Sink *sink, Span lines)
{
	PairAdaptor *adaptor = (PairAdaptor *)sink;
	const bool ends_mid_line = lines.data[lines.size - 1] != '\n';
	if (adaptor->is_mid_line) {
		const char *start = lines.data;
		span_cut(&lines, '\n');
		sink_write(adaptor->next, span_between(start, lines.data));
	}
	adaptor->is_mid_line = ends_mid_line;
	if (span_is(adaptor->separator, "\t") && !span_has(lines, ESCAPE))
		sink_write(adaptor->next, lines);
	else
		rewrite(adaptor, lines, UNPACK);
}

static Sink *adapt(PairAdaptor *adaptor, Sink sink, Span separator, Sink *next)
{
	if (!pairs.is_on)
		return next;
	*adaptor = (PairAdaptor){.sink = sink, .next = next, .separator = separator};
	return &adaptor->sink;
}

Sink *pairs_from_lines(PairAdaptor *adaptor, Sink *next)
{
	return adapt(adaptor, (Sink){write_packed}, span_of("\t"), next);
}

Sink *results_from_lines(PairAdaptor *adaptor, Sink *next)
{
	if (pairs.as_printed)
		return next;
	if (pairs.output.size > 0)
		return adapt(adaptor, (Sink){write_rejoined}, pairs.output, next);
	return pairs_from_lines(adaptor, next);
}

Sink *results_from_pairs(PairAdaptor *adaptor, Sink *next)
{
	if (pairs.output.size > 0)
		return adapt(adaptor, (Sink){write_unpacked}, pairs.output, next);
	return pairs.as_printed ? adapt(adaptor, (Sink){write_unpacked}, span_of("\t"), next)
	                        : next;
}

Sink *lines_from_pairs(PairAdaptor *adaptor, Sink *next)
{
	return adapt(adaptor, (Sink){write_unpacked}, pairs.join, next);
}
