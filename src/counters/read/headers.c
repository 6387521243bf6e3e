#include "counters/read/headers.h"

#include "base/message.h"
#include "counters/read/graph.h"

#include <stdlib.h>

static bool prints_names(const Entry *stage)
{
	return entry_note(stage, "prints-names").data != NULL;
}

/* Then its header came from elsewhere, as from echo, or from just the first of its feeders. */
static bool lost_no_record(const Link *pipe, Links links)
{
	const Entry *reader = pipe->reader;
	uint64_t sent = 0;
	for (const Link *link = links.items; link < links.items + links.count; link++)
		if (link->reader == reader && link->kind == pipe->kind)
			sent += entry_count(link->writer, "out");
	return sent == entry_count(reader, pipe->kind == LINK_TABLE ? "table" : "in");
}

/* What is wrong, as the words between the names of the reader and the writer; or NULL. */
static const char *fault_of(const Link *link, Links links)
{
	const Entry *writer = link->writer, *reader = link->reader;
	const Span reads = entry_note(reader, "reads-names");
	/* In JSON or a table, the names are there, but are no header row. */
	const bool shows_names = is_tool(writer->name, "mr-format") && !prints_names(writer) &&
	                         entry_note(writer, "reads-names").data;
	if (link->kind == LINK_FILE || writer->verdict != VERDICT_COUNTED ||
	    reader->verdict != VERDICT_COUNTED || shows_names)
		return NULL;
	if (link->kind != LINK_OUT_OF_TASK && prints_names(writer))
		return reads.data ? NULL : "took for a record the header of";
	const bool wants_names =
		link->kind == LINK_OUT_OF_TASK ? prints_names(reader) : span_is(reads, "yes");
	if (!wants_names || prints_names(writer) || entry_count(writer, "out") == 0 ||
	    ((link->kind == LINK_PIPE || link->kind == LINK_TABLE) && lost_no_record(link, links)))
		return NULL;
	return "took for a header the first record of";
}

bool names_fit(const Reports *reports)
{
	const Links links = links_of(reports);
	const char *fault = NULL;
	for (size_t i = 0; i < links.count && !fault; i++) {
		const Link *link = &links.items[i];
		fault = fault_of(link, links);
		if (fault)
			warn("'%s' %s '%s'; give -N to both, or to neither",
			     excerpt(link->reader->name), fault, excerpt(link->writer->name));
	}
	free(links.items);
	return !fault;
}
