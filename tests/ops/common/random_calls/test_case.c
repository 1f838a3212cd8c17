/* Runs a routine's cases, and reports the one that fails. */
#include "test_case.h"

#include <complex.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness_calls.h"
#include "operand.h"
#include "support/arena.h"
#include "support/random.h"

static const char *const class_names[] = {"tiny", "large", "many",         "small", "medium",
                                          "long", "edge",  "huge_strides", NULL};
static const char *const number_names[] = {"ordinary", "special", "tiny", "huge", NULL};

static arena allocations;

void *case_memory(int64_t count, size_t size) {
    return arena_allocate(&allocations, (size_t)count * size);
}

static void print_operand(const char *name, const operand *x) {
    char view[600] = "", value[80] = "", line[900];
    format_view_chain(x->spread_view.length ? &x->spread_view : &x->view, view, sizeof view);
    if (x->rows * x->cols * x->count == 1) {
        const exact only = get_entry(x, x->before, 0, 0, 0);
        (void)snprintf(value, sizeof value, ", holding %Lg%+Lgi", creall(only), cimagl(only));
    }
    if (name != x->name)
        (void)snprintf(line, sizeof line, "  %s is %s", name, x->name);
    else
        (void)snprintf(
            line, sizeof line,
            "  %s: %" PRId64 " of %" PRId64 "x%" PRId64 "%s%s%s, %s from element %" PRId64 "%s",
            name, x->count, x->view.rows, x->view.cols, x->traits & IS_REAL ? ", real" : "",
            x->traits & IS_ON_HOST ? ", on the host" : "", x->traits & IS_UNREAD ? ", all NaN" : "",
            view, x->start, value);
    print_line(line);
}

void fail_case(const test_case *t, const char *format, ...) {
    char line[600];
    (void)snprintf(
        line, sizeof line,
        "blas_%s in type %c (side, if any: %s; precision %d); repeat with TGBLAS_SEED=%" PRIu64
        " TGBLAS_CASES=1 TGBLAS_SIZES=%s TGBLAS_NUMBERS=%s",
        t->routine->name, "SDCZ"[t->routine->type], t -> left ? "left" : "right", t->precision,
        t->seed, class_names[t->sizes], number_names[t->numbers]);
    print_line(line);
    for (int32_t i = 0; i < t->names; i++) print_operand(t->named[i].name, t->named[i].operand);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fail_test(line);
}

static int32_t choice_from(const char *variable, const char *const *names, int32_t otherwise) {
    const char *text = getenv(variable);
    for (int32_t i = 0; text && names[i]; i++)
        if (strcmp(text, names[i]) == 0) return i;
    if (text) fail_test("TGBLAS_SIZES or TGBLAS_NUMBERS names no class; see test_case.h");
    return otherwise;
}

static void draw_classes(test_case *t) {
    const uint64_t turn = t->seed % 50;
    const int32_t sizes = t->routine->compiles_each_shape
                              ? (turn % 5 == 2 ? SIZES_LONG : SIZES_SMALL)
                          : turn == 15      ? SIZES_LARGE
                          : turn == 29      ? SIZES_MANY
                          : turn == 25      ? SIZES_EDGE
                          : turn % 20 == 10 ? SIZES_MEDIUM
                          : turn == 20      ? SIZES_SMALL
                                            : SIZES_TINY;
    const int64_t draw = between(0, 9);
    const int32_t numbers = draw < 5   ? NUMBERS_ORDINARY
                            : draw < 8 ? NUMBERS_SPECIAL
                            : draw < 9 ? NUMBERS_TINY
                                       : NUMBERS_HUGE;
    t->sizes = (size_class)choice_from("TGBLAS_SIZES", class_names, sizes);
    t->numbers = (number_class)choice_from("TGBLAS_NUMBERS", number_names, numbers);
    t->precision = one_in(3) ? (precision)between(IN_TF32, IN_SPLIT) : IN_FULL;
    t->left = one_in(2);
}

/* Added to the seed, so that each routine and type gets different cases. */
static uint64_t salt_of(const routine *r) {
    uint64_t salt = r->type;
    for (const char *c = r->name; *c; c++) salt = salt * 131 + (unsigned char)*c;
    seed_random(salt);
    return random_bits();
}

void run_cases(const routine *r) {
    const uint64_t first = setting("TGBLAS_SEED", 0, 1), salt = salt_of(r);
    uint64_t cases = setting("TGBLAS_CASES", 1, 150);
    if (r->compiles_each_shape && cases > 5) cases = cases < 150 ? 5 : cases / 30;
    for (uint64_t i = 0; i < cases; i++) {
        test_case t = {.routine = r, .seed = first + i, .singular = -1};
        seed_random(salt + t.seed);
        draw_classes(&t);
        r->model(&t);
        arena_free(&allocations);
    }
}
