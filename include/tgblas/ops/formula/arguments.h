/* A formula's operands: how the macro hands them over, and what they are called. */
#ifndef TGBLAS_OPS_FORMULA_ARGUMENTS_H
#define TGBLAS_OPS_FORMULA_ARGUMENTS_H

#include "../../view/coefficient.h"
#include "../../view/overlap.h"

enum { TGBLAS_MOST_OPERANDS = 16, TGBLAS_NUMBER = TGBLAS_REAL_NUMBER | TGBLAS_COMPLEX_NUMBER };

typedef struct {
    const char *name;     /* from blas_as, or NULL */
    int64_t kind;         /* a type, with the marks of kinds.h */
    uint64_t bits;        /* an anchor, a host pointer or an integer */
    tgblas_number number; /* of an unsigned integer too, which shows if `bits` has wrapped */
} tgblas_argument;

static inline tgblas_argument tgblas_argument_of(const char *name, int32_t kind, uint64_t bits,
                                                 double re, double im) {
    if (kind & TGBLAS_POINTER) (void)tgblas_result(0, (void *)(uintptr_t)bits);
    const tgblas_argument argument = {name, kind, bits, {re, im}};
    return argument;
}

/* What C's TGBLAS_TO_ARGUMENT selects from. None converts its argument, so none draws a warning. */
static inline tgblas_argument tgblas_viewed_argument(const char *name, int32_t kind,
                                                     const void *anchor) {
    return tgblas_argument_of(name, kind, (uintptr_t)anchor, 0, 0);
}
static inline tgblas_argument tgblas_pointer_argument(const char *name, tgblas_type type, void *p) {
    return tgblas_argument_of(name, type | TGBLAS_POINTER, (uintptr_t)p, 0, 0);
}
static inline tgblas_argument tgblas_unsigned_argument(const char *name, uint64_t v) {
    return tgblas_argument_of(name, +TGBLAS_INT64 | TGBLAS_REAL_NUMBER, v, (double)v, 0);
}
static inline tgblas_argument tgblas_integer_argument(const char *name, int64_t v) {
    return tgblas_argument_of(name, +TGBLAS_INT64 | TGBLAS_REAL_NUMBER, (uint64_t)v, 0, 0);
}
static inline tgblas_argument tgblas_number_argument(const char *name, tgblas_type type, double re,
                                                     double im) {
    return tgblas_argument_of(
        name, type | (tgblas_is_complex(type) ? TGBLAS_COMPLEX_NUMBER : TGBLAS_REAL_NUMBER), 0, re,
        im);
}

#define TGBLAS_DEFINE_ADDRESS(_, type, T, suffix, ...)                                             \
    static inline tgblas_argument tgblas_##suffix##_address(const char *name, void *p) {           \
        return tgblas_pointer_argument(name, type, p);                                             \
    }
TGBLAS_ELEMENTS(TGBLAS_DEFINE_ADDRESS, )

#define TGBLAS_DEFINE_ARGUMENT(stem, T)                                                            \
    __extension__ static inline tgblas_argument tgblas_##stem##_argument(const char *name, T v) {  \
        const tgblas_scalar scalar = tgblas_##stem##_value(v);                                     \
        return tgblas_number_argument(name, scalar.type, scalar.value.z.x, scalar.value.z.y);      \
    }
TGBLAS_DEFINE_ARGUMENT(float, float)
TGBLAS_DEFINE_ARGUMENT(double, double)
TGBLAS_DEFINE_ARGUMENT(wide, long double)
TGBLAS_DEFINE_ARGUMENT(cfloat, cuComplex)
TGBLAS_DEFINE_ARGUMENT(cdouble, cuDoubleComplex)
TGBLAS_DEFINE_ARGUMENT(c99_float, float _Complex)
TGBLAS_DEFINE_ARGUMENT(c99_double, double _Complex)

/* What a formula means depends only on which sizes are equal, 0 or 1. So it knows a size by its
 * class: one of these, or a place in the call's list of sizes. A position's is free until it meets
 * an operand's. */
enum { TGBLAS_ONE, TGBLAS_NONE, TGBLAS_FREE, TGBLAS_CLASSES = 3 + 3 * TGBLAS_MOST_OPERANDS };
typedef struct {
    uint8_t of[4]; /* rows, columns and count; the last is 0 */
} tgblas_sizes;

/* All that a formula's plan depends on, of one operand. */
typedef struct {
    int32_t kind, flags;
    tgblas_sizes sizes;
} tgblas_profile;

/* The operands of one call. A number or a host pointer has a 1x1 view, marked TGBLAS_ON_HOST. */
typedef struct {
    const char *text, *spelling; /* the formula, and the operands as they stand in the call */
    int32_t count;
    tgblas_argument given[TGBLAS_MOST_OPERANDS];
    tgblas_view views[TGBLAS_MOST_OPERANDS];
    tgblas_profile profiles[TGBLAS_MOST_OPERANDS];
    uint32_t twins[TGBLAS_MOST_OPERANDS]; /* the set of those that are the identical view */
    int64_t sizes[TGBLAS_CLASSES];
    uint8_t classes;
} tgblas_bindings;

static inline uint8_t tgblas_class_of(tgblas_bindings *b, int64_t size) {
    uint8_t place = 0;
    while (place < b->classes && b->sizes[place] != size) place++;
    if (place == b->classes) b->sizes[b->classes++] = size;
    return place;
}

TGBLAS_NOINLINE void tgblas_bind(tgblas_bindings *b) {
    b->sizes[TGBLAS_ONE] = 1;
    b->sizes[TGBLAS_NONE] = 0;
    b->sizes[TGBLAS_FREE] = -1;
    b->classes = TGBLAS_FREE + 1;
    for (int32_t i = 0; i < b->count; i++) {
        const int32_t kind = (int32_t)b->given[i].kind;
        const void *address = (const void *)(uintptr_t)b->given[i].bits;
        tgblas_view *v = &b->views[i];
        *v = kind & (+TGBLAS_POINTER | TGBLAS_NUMBER)
                 ? tgblas_on_host(kind & TGBLAS_TYPES, kind & TGBLAS_POINTER ? address : NULL)
                 : tgblas_view_of(tgblas_ref_to(kind, address));
        tgblas_profile *profile = &b->profiles[i];
        profile->kind = kind & ~(TGBLAS_ARRAY | TGBLAS_CONST);
        profile->flags =
            v->flags & (TGBLAS_CONJUGATED | TGBLAS_TRIANGLE | TGBLAS_IS_1D | TGBLAS_NO_SIZE);
        profile->sizes.of[0] = tgblas_class_of(b, v->rows);
        profile->sizes.of[1] = tgblas_class_of(b, v->cols);
        profile->sizes.of[2] = tgblas_class_of(b, v->count);
        profile->sizes.of[3] = 0;
        b->twins[i] = 1U << i;
        for (int32_t j = 0; j < i; j++)
            if (v->data == b->views[j].data && v->data && tgblas_is_identical(v, &b->views[j])) {
                b->twins[i] |= 1U << j;
                b->twins[j] |= 1U << i;
            }
    }
}

/* Some letters of a text. */
typedef struct {
    const char *start;
    int32_t length;
} tgblas_word;

static inline bool tgblas_is_digit(char c) { return c >= '0' && c <= '9'; }

static inline const char *tgblas_past_blanks(const char *at) {
    return at + strspn(at, " \t\n\v\f\r");
}

/* The identifier that starts here; it may be empty. <ctype.h> would depend on the locale. */
static inline tgblas_word tgblas_word_at(const char *at) {
    tgblas_word word = {at, 0};
    for (char c = *at; (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
                       (word.length && tgblas_is_digit(c));)
        c = at[++word.length];
    return word;
}

static inline bool tgblas_word_is(tgblas_word word, const char *text) {
    return !strncmp(word.start, text, (size_t)word.length) && !text[word.length];
}

/* The first `stop` or end of some C code that is outside all brackets and quotes. */
TGBLAS_COLD const char *tgblas_find_in_code(const char *at, char stop) {
    for (int32_t depth = 0; *at && (depth || *at != stop); at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (*at != '"' && *at != '\'') continue;
        for (const char quote = *at++; *at && *at != quote; at++) at += *at == '\\' && at[1];
        at -= !*at;
    }
    return at;
}

/* The name that an argument gives itself: `bias` for layer[i]->bias, and `rho` for &rho. */
TGBLAS_COLD tgblas_word tgblas_name_in(tgblas_word code, bool is_pointer) {
    const tgblas_word none = {code.start, 0};
    const char *at = code.start, *const end = at + code.length;
    if (is_pointer && *at++ != '&') return none;
    for (;;) {
        const tgblas_word word = tgblas_word_at(tgblas_past_blanks(at));
        at = tgblas_past_blanks(word.start + word.length);
        if (at >= end || !word.length) return word;
        while (at < end && *at == '[') {
            at = tgblas_find_in_code(at + 1, ']');
            at = tgblas_past_blanks(at + (*at != 0));
        }
        if (at >= end || (*at != '.' && strncmp(at, "->", 2) != 0)) return none;
        at += *at == '.' ? 1 : 2;
    }
}

/* Sets names[i] to operand i's name, or refuses. */
TGBLAS_COLD void tgblas_name_operands(tgblas_call *call, const tgblas_bindings *b,
                                      tgblas_word *names) {
    const char *at = b->spelling;
    for (int32_t i = 0; i < b->count && tgblas_ok(call); i++) {
        const char *end = tgblas_find_in_code(at, ','), *given = b->given[i].name;
        const tgblas_word code = {tgblas_past_blanks(at), (int32_t)(end - tgblas_past_blanks(at))};
        at = end + (*end != 0);
        names[i] =
            given ? tgblas_word_at(given) : tgblas_name_in(code, b->given[i].kind & TGBLAS_POINTER);
        if (given && (!*given || given[names[i].length]))
            TGBLAS_REFUSE(call, "blas_as names operand %d \"%.64s\", which is no identifier", i + 1,
                          given);
        if (!names[i].length || (!given && *at && i + 1 == b->count))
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
