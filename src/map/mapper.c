#include "map/mapper.h"

#include "base/message.h"
#include "input/reader.h"
#include "map/columns.h"

static const MapperType *const types[] = {&words_mapper, &lines_mapper, &fields_mapper,
                                          &match_mapper, &parse_mapper};

static const MapperType *type_named(const char *name, const char *choices)
{
	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (strcmp(name, types[i]->name) == 0)
			return types[i];
	fail_usage("unknown mapper '%s'; name %s before any file, or give a program to -e", name,
	           choices);
}

Mapper take_mapper(Operands *operands)
{
	Buffer choices = {0};
	buffer_add_text(&choices, "a mapper (");
	for (size_t i = 0; i < COUNT_OF(types); i++)
		buffer_format(&choices, "%s%s", types[i]->name,
		              i + 1 < COUNT_OF(types) ? ", " : ")");
	const char *wanted = buffer_text(&choices);
	const MapperType *type = type_named(take_operand(operands, wanted), wanted);
	buffer_free(&choices);
	return (Mapper){type,
	                type->plan ? type->plan(take_operand(operands, type->argument)) : NULL};
}

static void read_header(Input *input)
{
	Reader reader;
	Block block = {0};
	input->share_end = 0;
	reader_open(&reader, input, NULL);
	(void)reader.source.next(&reader.source, &block);
	reader_close(&reader);
	buffer_free(&block.store);
}

void check_headers(Mapper mapper, Inputs inputs, Input first)
{
	if (!dialect.has_header || inputs.count == 0)
		return;
	if (first.path != inputs.items[0].path && mapper.type->check_header)
		read_header(&first);
	const Input *model = first.header.size > 0 ? &first : NULL;
	for (const Input *input = inputs.items; input < inputs.items + inputs.count; input++) {
		if (input->header.size == 0)
			continue;
		model = model ? model : input;
		columns_doubt_quotes(input);
		if (mapper.type->check_header)
			mapper.type->check_header(mapper.plan, input, model);
	}
	buffer_free(&first.header);
}
