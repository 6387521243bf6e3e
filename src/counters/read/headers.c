#include "counters/read/headers.h"

#include "base/message.h"
#include "counters/read/graph.h"

#include <stdlib.h>

static bool prints_names(const Entry *stage)
{
	return entry_note(stage, "prints-names").data != NULL;
}

/* Then its header came from elsewhere, as from echo, or from just the first of its feeders. */
static bool lost_no_record(const Entry *reader, Links links)
{
	uint64_t sent = 0;
	for (const Link *link = links.items; link < links.items + links.count; link++)
		if (link->reader == reader && link->kind == LINK_PIPE)
			sent += entry_count(link->writer, "out");
	return sent == entry_count(reader, "in");
}

/* What is wrong, as the words between the names of the reader and the writer; or NULL. */
static const char *fault_of(const Link *link, Links links)
{
	const Entry *writer = link->writer, *reader = link->reader;
	const Span reads = entry_note(reader, "reads-names");
	/* What mr-format prints is no longer records. */
	if (link->kind == LINK_FILE || writer->verdict != VERDICT_COUNTED ||
	    reader->verdict != VERDICT_COUNTED || is_tool(writer->name, "mr-format"))
		return NULL;
	if (link->kind != LINK_OUT_OF_TASK && prints_names(writer))
		return reads.data ? NULL : "took for a record the header of";
	const bool wants_names =
		link->kind == LINK_OUT_OF_TASK ? prints_names(reader) : span_is(reads, "yes");
	if (!wants_names || prints_names(writer) || entry_count(writer, "out") == 0 ||
	    (link->kind == LINK_PIPE && lost_no_record(reader, links)))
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
