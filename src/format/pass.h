/* One pass of a Style over records, on every thread and in their order. */
#ifndef MR_FORMAT_PASS_H
#define MR_FORMAT_PASS_H

#include "format/style.h"
#include "job/stage.h"

/* What a tool's input must be. */
typedef struct {
	const Stage *stage;
	const FormatPlan *plan;
	size_t width; /* the fields of every record; 0 for any number */
} Intake;

/* Takes the fields that --pivot needs, and -K. */
#define PIVOT_WIDTH_HINT                                                                           \
	"--pivot takes ROW COLUMN VALUE, which are %zu with -K%zu; -K counts the fields of ROW "   \
	"alone"

/*
 * With an `intake`, it also counts and checks the records; without, they have been through one.
 * `model` has only a plan and a layout. `counted`, unless NULL, gets RECORDS_OUT. Returns the
 * number of altered cells.
 */
uint64_t print_records(Source *source, const Intake *intake, Printer model, Tally *counted,
                       Sink *out);

/* Makes padded lines, or none, the printer's grid. */
void printer_load(Printer *printer, Span lines);
void printer_free(Printer *printer);

#endif
