/* The lexer's helpers. There is no token stream: the parser scans the text in place. */
#ifndef TGBLAS_OPS_FORMULA_LEXER_H
#define TGBLAS_OPS_FORMULA_LEXER_H

#include <string.h>

#include "../../types/element.h"
#include "../../types/linkage.h"

/* A substring, which is not NUL-terminated. */
typedef struct {
    const char *start;
    int32_t length;
} tgblas_token;

static inline bool tgblas_is_digit(char c) { return c >= '0' && c <= '9'; }

static inline const char *tgblas_skip_whitespace(const char *at) {
    return at + strspn(at, " \t\n\v\f\r");
}

/* The identifier that starts at `at`, or an empty token. <ctype.h> would depend on the locale. */
static inline tgblas_token tgblas_identifier_at(const char *at) {
    tgblas_token token = {at, 0};
    for (char c = *at; (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
                       (token.length && tgblas_is_digit(c));)
        c = at[++token.length];
    return token;
}

static inline bool tgblas_token_is(tgblas_token token, const char *text) {
    return !strncmp(token.start, text, (size_t)token.length) && !text[token.length];
}

/* The token's index in the list, or -1. */
TGBLAS_COLD int32_t tgblas_find_token(tgblas_token token, const char *const *list, int32_t count) {
    while (count > 0 && !tgblas_token_is(token, list[count - 1])) count--;
    return count - 1;
}

#endif
