#include "counters/read/progress.h"

#include "counters/read/figures.h"
#include "counters/read/outline.h"
#include "sys/io.h"
#include "sys/signals.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDEST_LINE = 79, BAR_WIDTH = 16 };

static bool is_shown;

static bool is_outer_stage(const Entry *entry)
{
	for (const Entry *up = entry->parent; up; up = up->parent)
		if (up->kind != KIND_RUN)
			return false;
	return entry->kind == KIND_STAGE;
}

/* The one that is furthest upstream. */
static const Entry *first_running_stage(const Ledger *ledger)
{
	Node *root = outline_of(ledger);
	const Entry *first = NULL;
	size_t depth = 0;
	for (const Node *node = root; !first && (node = outline_step(node, &depth));)
		if (node->entry->state == STATE_RUNNING && is_outer_stage(node->entry))
			first = node->entry;
	free(root);
	return first;
}

static void add_bar(Buffer *line, double share)
{
	buffer_add_text(line, " [");
	for (int i = 0; i < BAR_WIDTH; i++)
		buffer_add_byte(line, i < (int)(share * BAR_WIDTH) ? '#' : '.');
	buffer_format(line, "] %d%%", (int)(share * 100));
}

static void add_stage(Buffer *line, const Entry *stage)
{
	Span name = stage->name;
	buffer_add_text(line, "  ");
	add_fitted(line, span_cut(&name, ' '), 12);
	const double size = (double)entry_number(stage, "size");
	const double done = (double)entry_number(stage, "read");
	const double records = (double)entry_number(stage, "in");
	const double spent = (double)stage->updated - (double)stage->started;
	if (size > 0 && done >= 0)
		add_bar(line, done < size ? done / size : 1);
	if (done > 0 && done < size && spent > 0) {
		const double left = spent * (size - done) / done;
		if (left < 1e12)
			buffer_format(line, "  %s left", duration((int64_t)left).text);
	}
	buffer_format(line, "  %s records", rounded(records).text);
	if (records > 0 && spent > 0)
		buffer_format(line, "  %s/s", rounded(records * 1000 / spent).text);
}

/* A line that wraps cannot be drawn over. */
static size_t line_width(void)
{
#ifdef TIOCGWINSZ
	struct winsize window;
	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
		return min_size(window.ws_col - 1U, WIDEST_LINE);
#endif
	return WIDEST_LINE;
}

void progress_draw(const Ledger *ledger, int64_t started_ms)
{
	Buffer line = {0}, drawing = {0};
	buffer_add_text(&line, duration(clock_ms() - started_ms).text);
	const Entry *stage = first_running_stage(ledger);
	if (stage)
		add_stage(&line, stage);
	buffer_add_text(&drawing, "\r\033[K");
	buffer_add(&drawing, (Span){line.data, min_size(line.size, line_width())});
	/* A message from the job then starts at the margin. */
	buffer_add_byte(&drawing, '\r');
	is_shown = try_write(STDERR_FILENO, buffer_span(&drawing));
	buffer_free(&line);
	buffer_free(&drawing);
}

void progress_clear(void)
{
	if (is_shown)
		try_write(STDERR_FILENO, span_of("\r\033[K"));
	is_shown = false;
}
