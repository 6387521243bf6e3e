/* The frame of a filter: the options that tools share, its report and its output. */
#ifndef MR_TOOL_TOOL_H
#define MR_TOOL_TOOL_H

#include "counters/write/meter.h"
#include "counters/write/report.h"
#include "hadoop/pairs.h"
#include "input/reader.h"
#include "job/stage.h"
#include "sys/writer.h"

/* -K -o -S -T -j --counters --trace --hadoop */
extern const OptionSet common_options;
/* --skip-bad --rejects */
extern const OptionSet bad_record_options;
/* For a tool that reads only TSV: these point to mr-map, and stay out of --help. */
extern const OptionSet refused_dialect_options;

typedef struct {
	Stage stage;
	HadoopOptions hadoop;
	const char *output_path;
	const char *output_directory; /* where a tool that writes parts has put them */
	Report report;
	Writer writer;
	Meter meter; /* in front of the writer */
	Inputs inputs;
	InputsReader reader;
} Filter;

extern Filter filter;

/* Call first in every program. */
void tool_start(const char *name);
/* Calls tool_start, and reads the options. */
Operands filter_parse(const char *name, const Syntax *syntax, int argc, char **argv);
/* Once the usage is known to be right: opens the report and the output. `what` may be NULL. */
void filter_begin(Role role, const char *what, Inputs inputs);
/* Closes the output, reports success, and publishes -o. Only end_tool may follow. */
void filter_finish(void);

/* One byte, or \t or \0. */
char parse_separator(const char *text);

#endif
