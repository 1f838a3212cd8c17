/* Finds the operands' names, in the C code of blas_eval's arguments or in blas_as. */
#ifndef TGBLAS_OPS_FORMULA_OPERAND_NAMES_H
#define TGBLAS_OPS_FORMULA_OPERAND_NAMES_H

#include "bindings.h"
#include "lexer.h"

/* The first `stop` character in C code that is outside all brackets and quotes, or else the end. */
TGBLAS_COLD const char *tgblas_find_in_c_code(const char *at, char stop) {
    for (int32_t depth = 0; *at && (depth || *at != stop); at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (*at != '"' && *at != '\'') continue;
        for (const char quote = *at++; *at && *at != quote; at++) at += *at == '\\' && at[1];
        at -= !*at;
    }
    return at;
}

/* The name implied by an argument's code: `bias` for layer[i]->bias, and `rho` for &rho. It is
 * empty for any other kind of expression. */
TGBLAS_COLD tgblas_token tgblas_name_from_c_code(tgblas_token code, bool is_pointer) {
    const tgblas_token none = {code.start, 0};
    const char *at = code.start, *const end = at + code.length;
    if (is_pointer && *at++ != '&') return none;
    for (;;) {
        const tgblas_token token = tgblas_identifier_at(tgblas_skip_whitespace(at));
        at = tgblas_skip_whitespace(token.start + token.length);
        if (at >= end || !token.length) return token;
        while (at < end && *at == '[') {
            at = tgblas_find_in_c_code(at + 1, ']');
            at = tgblas_skip_whitespace(at + (*at != 0));
        }
        if (at >= end || (*at != '.' && strncmp(at, "->", 2) != 0)) return none;
        at += *at == '.' ? 1 : 2;
    }
}

/* Sets names[i] to operand i's name. Fails the call if a name is missing, invalid or repeated. */
TGBLAS_COLD void tgblas_name_operands(tgblas_call *call, const tgblas_bindings *b,
                                      tgblas_token *names) {
    const char *at = b->argument_text;
    for (int32_t i = 0; i < b->count && tgblas_ok(call); i++) {
        const char *end = tgblas_find_in_c_code(at, ','), *as_name = b->arguments[i].name;
        const tgblas_token code = {tgblas_skip_whitespace(at),
                                   (int32_t)(end - tgblas_skip_whitespace(at))};
        at = end + (*end != 0);
        names[i] = as_name ? tgblas_identifier_at(as_name)
                           : tgblas_name_from_c_code(code, b->arguments[i].kind & TGBLAS_POINTER);
        if (as_name && (!*as_name || as_name[names[i].length]))
            TGBLAS_REFUSE(call, "blas_as names operand %d \"%.64s\", which is no identifier", i + 1,
                          as_name);
        if (!names[i].length || (!as_name && *at && i + 1 == b->count))
            TGBLAS_REFUSE(call, "operand %d, %.*s, has no name; give it one with blas_as", i + 1,
                          (int)tgblas_min(code.length, 100), code.start);
        for (int32_t j = 0; j < i; j++)
            if (names[j].length == names[i].length &&
                !memcmp(names[j].start, names[i].start, (size_t)names[i].length))
                TGBLAS_REFUSE(call, "operands %d and %d are both named '%.*s'", j + 1, i + 1,
                              names[i].length, names[i].start);
    }
}

#endif
