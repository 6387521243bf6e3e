#include "counters/write/meter.h"

#include "base/escape.h"
#include "base/scan.h"
#include "sys/io.h"

static void meter_write(Sink *sink, Span bytes)
{
	const Meter *meter = (Meter *)sink;
	meter->tally->measures[RECORDS_OUT] += count_byte(bytes, '\n');
	meter->tally->measures[BYTES_OUT] += bytes.size;
	if (meter->traces)
		trace_lines("emit", bytes);
	sink_write(meter->next, bytes);
}

Meter meter_new(Sink *next, Tally *tally, bool traces)
{
	return (Meter){{meter_write}, next, tally, traces};
}

void trace(const char *verb, Span text)
{
	Buffer line = {0};
	buffer_format(&line, "%s: %s ", tool_name, verb);
	while (span_has(text, '\t')) {
		add_visible(&line, span_cut(&text, '\t'));
		buffer_add_byte(&line, '\t');
	}
	add_visible(&line, text);
	buffer_add_byte(&line, '\n');
	write_to_stderr(buffer_span(&line));
	buffer_free(&line);
}

void trace_lines(const char *verb, Span lines)
{
	while (lines.size > 0)
		trace(verb, span_cut(&lines, '\n'));
}
