#include "input/foreign.h"

#include "base/message.h"
#include "base/scan.h"
#include "base/utf8.h"
#include "hadoop/pairs.h"

const char *past_boms(const char *line)
{
	while (line[0] == UTF8_BOM.data[0] && line[1] == UTF8_BOM.data[1] &&
	       line[2] == UTF8_BOM.data[2])
		line += UTF8_BOM.size;
	return line;
}

/* The first line that starts with one, or NULL. */
static const char *find_line_bom(Span lines)
{
	const char *const end = span_end(lines);
	const char *chunk = memchr(lines.data, UTF8_BOM.data[0], lines.size);
	/* Other characters share that byte, and are common in Chinese and Japanese. */
	for (; chunk && chunk < end; chunk += SCAN_WIDTH) {
		uint64_t leads = byte_mask(chunk, UTF8_BOM.data[0]);
		for (leads = mask_within(leads, (size_t)(end - chunk)); leads; leads &= leads - 1) {
			const char *at = chunk + lowest_bit(leads);
			if ((at == lines.data || at[-1] == '\n') && past_boms(at) != at)
				return at;
		}
	}
	return NULL;
}

static void drop_line_boms(Block *block, const char *bom)
{
	const char *const end = span_end(block->text);
	char *out = block->store.data + (bom - block->text.data);
	while (bom) {
		const char *kept = past_boms(bom);
		bom = find_line_bom(span_between(kept, end));
		const size_t size = (size_t)((bom ? bom : end) - kept);
		memmove(out, kept, size);
		out += size;
	}
	buffer_end_at(&block->store, out);
	block->text = buffer_span(&block->store);
}

void settle_line_boms(Block *block)
{
	const char *bom = block->input && !pairs.is_on ? find_line_bom(block->text) : NULL;
	if (bom && dialect.drops_line_boms)
		drop_line_boms(block, bom);
	else if (bom && !has_warned("bom"))
		warn_once(
			"bom",
			"%s: the line starts with a byte order mark, which makes its key another; "
			"name joined files one by one, or read them with mr-map lines",
			block_place(block, bom));
}

bool is_named_csv(const Input *input)
{
	Span name = span_of(input->path);
	const Span suffix = span_of(".csv");
	if (input->decompressor)
		name = span_between(name.data, strrchr(name.data, '.'));
	return name.size >= suffix.size &&
	       span_equal_folded(span_after(name, name.size - suffix.size), suffix);
}

void doubt_csv_file(const Block *block)
{
	Input *input = block->input;
	if (!dialect.keys_by_tabs || !input || input->has_shown_separator || !is_named_csv(input))
		return;
	for (Span rest = block->text; rest.size > 0 && !input->has_shown_separator;) {
		const Span line = span_cut(&rest, '\n');
		const size_t commas = count_byte(line, ','), semicolons = count_byte(line, ';');
		input->has_shown_separator = span_has(line, '\t') || commas + semicolons > 0;
		if (input->has_shown_separator && !span_has(line, '\t'))
			warn_once(
				"csv-file",
				"%s: the line has no tab, so all of it is one field; read the file "
				"with mr-map --csv%s first",
				block_place(block, line.data),
				2 * semicolons > commas ? " -t ';'" : "");
	}
}
