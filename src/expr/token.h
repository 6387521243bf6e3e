/* Cuts the text of an expression into tokens, and reads the literals and fields among them. */
#ifndef MR_EXPR_TOKEN_H
#define MR_EXPR_TOKEN_H

#include "expr/tree.h"

typedef enum { TOKEN_END, TOKEN_SIGN, TOKEN_WORD, TOKEN_NUMBER, TOKEN_TEXT, TOKEN_FIELD } TokenKind;

/* Starts with an empty token at the start of the origin. */
typedef struct {
	const Origin *origin;
	TokenKind kind;
	Span token;
	const char *taken_end; /* of the token before */
	size_t depth;
} Parser;

#define MISTAKE(parser, ...) fail_at((parser)->origin, (parser)->token, __VA_ARGS__)

void token_next(Parser *parser);
/* `spellings` has a space between them; case does not matter. */
bool token_is(const Parser *parser, const char *spellings);
/* Moves on if the token is one of those. */
bool token_take(Parser *parser, const char *spellings);

/* A TOKEN_TEXT without its quotes, padded and terminated. */
Span token_text(Span token);
Decimal token_number(const Parser *parser);
/* Of a TOKEN_FIELD or TOKEN_WORD. */
Selector token_field(const Parser *parser);

#endif
