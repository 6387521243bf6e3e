#include "hadoop/wire.h"

#include "base/message.h"
#include "base/options.h"

enum { ESCAPE = 0x08, ESCAPED_ESCAPE = 'a', ESCAPED_TAB = 'b' };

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

/* Removes the key and its separator. A line with too few separators is all key. */
static Span cut_key(const HadoopOptions *hadoop, Span *line)
{
	const Span whole = *line;
	const char *end = whole.data;
	for (size_t field = 0; field < hadoop->key_fields; field++) {
		end = hadoop->cut.size == 1 ? memchr(line->data, hadoop->cut.data[0], line->size)
		                            : span_find(*line, hadoop->cut);
		if (!end) {
			*line = span_after(whole, whole.size);
			return whole;
		}
		*line = span_between(end + hadoop->cut.size, span_end(whole));
	}
	return span_between(whole.data, end);
}

typedef enum { PACK, KEEP, UNPACK } KeyChange;

ALWAYS_INLINE void rewrite(WireAdaptor *adaptor, Span lines, KeyChange change)
{
	const HadoopOptions *hadoop = (const HadoopOptions *)adaptor->wire;
	const Span separator = adaptor->separator;
	Buffer *to = &adaptor->lines;
	while (lines.size > 0) {
		Span value = span_cut(&lines, '\n');
		const Span key =
			change == UNPACK ? span_cut(&value, '\t') : cut_key(hadoop, &value);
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
	rewrite((WireAdaptor *)sink, lines, PACK);
}

static void write_rejoined(Sink *sink, Span lines)
{
	rewrite((WireAdaptor *)sink, lines, KEEP);
}

static void write_unpacked(Sink *sink, Span lines)
{
	WireAdaptor *adaptor = (WireAdaptor *)sink;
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

static Sink *adapt(const Wire *wire, Crossing crossing, WireAdaptor *adaptor, Sink *next)
{
	const HadoopOptions *hadoop = (const HadoopOptions *)wire;
	const bool has_output = hadoop->output.size > 0;
	*adaptor = (WireAdaptor){.sink = {write_unpacked},
	                         .wire = wire,
	                         .next = next,
	                         .separator = has_output ? hadoop->output : span_of("\t")};
	switch (crossing) {
	case RECORDS_TO_LINES:
		adaptor->separator = hadoop->join;
		break;
	case LINES_TO_RECORDS:
		adaptor->sink.write = write_packed;
		adaptor->separator = span_of("\t");
		break;
	case LINES_TO_RESULTS:
		adaptor->sink.write = has_output ? write_rejoined : write_packed;
		return hadoop->as_printed ? next : &adaptor->sink;
	case RECORDS_TO_RESULTS:
		return has_output || hadoop->as_printed ? &adaptor->sink : next;
	}
	return &adaptor->sink;
}

static const HadoopOptions defaults = {
	.wire = {adapt, .is_opaque = true, .ends_lines_at_crs = true, .mutes_idle_reducer = true},
	.is_on = true,
	.key_fields = 1,
	.cut = {"\t", 1},
	.join = {"\t", 1},
	.key_separator = '\t',
};

static Span parse_pair_separator(Span name, Span value)
{
	if (value.size == 0 || span_has(value, '\n') || span_has(value, '\r'))
		fail_usage("--hadoop %s: a separator is one or more bytes, and no line end",
		           excerpt(name));
	return value;
}

void hadoop_set(HadoopOptions *hadoop, const char *setting)
{
	Span value = span_of(setting);
	const Span name = span_cut(&value, '=');
	if (!hadoop->is_on)
		*hadoop = defaults;
	if (span_is(name, "key-fields"))
		hadoop->key_fields = max_size(1, parse_count(value.size ? value.data : "", 0,
		                                             INT32_MAX, "--hadoop key-fields"));
	else if (span_is(name, "cut"))
		hadoop->cut = parse_pair_separator(name, value);
	else if (span_is(name, "join"))
		hadoop->join = parse_pair_separator(name, value);
	else if (span_is(name, "output"))
		hadoop->output = parse_pair_separator(name, value);
	else if (span_is(name, "key-separator") && value.size == 1)
		hadoop->key_separator = value.data[0];
	else if (span_is(name, "key-separator"))
		fail_usage("--hadoop key-separator: '%s' is not one byte", excerpt(value));
	else if (strcmp(setting, "as-printed") == 0)
		hadoop->as_printed = true;
	else if (strcmp(setting, "string-hash") == 0)
		hadoop->hashes_strings = true;
	else if (strcmp(setting, "largest-first") == 0)
		hadoop->largest_first = true;
	else if (strcmp(setting, "pairs") != 0)
		fail_usage("--hadoop: '%s' is no setting; mr-hadoop(7) lists them",
		           excerpt(span_of(setting)));
}
