#include "map/notes.h"

#include <stdlib.h>

bool notes_admit(Notes *notes, Span record, Span row, size_t tabs)
{
	const RowKind kind = header_judge(&notes->header, row, tabs);
	if (kind == ROW_HEADER || (kind == ROW_WIDE && dialect.is_csv)) {
		const char *reason = kind == ROW_HEADER ? REPEATED_HEADER : EXTRA_FIELD;
		bad_add(&notes->aside, (BadRecord){.reason = reason, .record = record});
		notes->header_rows += kind == ROW_HEADER;
		return false;
	}
	if (kind != ROW_RECORD)
		doubt(&notes->doubts, kind == ROW_WIDE ? DOUBT_WIDE_ROW : DOUBT_SHUFFLED_HEADER,
		      record.data);
	return true;
}

void notes_free(Notes *notes)
{
	header_free(&notes->header);
	free(notes->aside.items);
}
