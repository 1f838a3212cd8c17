/* Turns a case's operands into typed arguments, through the public macros alone. The macros below
 * find the case in `t`. */
#ifndef TESTS_OPS_COMMON_RANDOM_CALLS_ARGUMENTS_H
#define TESTS_OPS_COMMON_RANDOM_CALLS_ARGUMENTS_H

#include <inttypes.h>

#include "support/element.h"
#include "test_case.h"

#define DEFINE_VIEW_OF(T)                                                                          \
    static inline blas_view(T) T##_step(void *pointer, blas_view(T) v, const step *s) {            \
        T *p = pointer;                                                                            \
        const int64_t *arg = s->arg;                                                               \
        switch (s->kind) {                                                                         \
        case STEP_VECTOR: return blas_vector(p, arg[0], arg[1]);                                   \
        case STEP_COL_MAJOR: return blas_col_major(p, arg[0], arg[1], arg[2]);                     \
        case STEP_ROW_MAJOR: return blas_row_major(p, arg[0], arg[1], arg[2]);                     \
        case STEP_BLOCK: return blas_block(v, arg[0], arg[1], arg[2], arg[3]);                     \
        case STEP_ROW: return blas_row(v, arg[0]);                                                 \
        case STEP_COL: return blas_col(v, arg[0]);                                                 \
        case STEP_DIAG: return blas_diag(v);                                                       \
        case STEP_SLICE: return blas_slice(v, arg[0], arg[1], arg[2]);                             \
        case STEP_REVERSED: return blas_reversed(v);                                               \
        case STEP_FLAT: /* unmarked, as one case's operands may have either order */               \
            v = blas_flat(v);                                                                      \
            v.flags &= ~TGBLAS_FLATTENED;                                                          \
            return v;                                                                              \
        case STEP_TRANSPOSED: return blas_transposed(v);                                           \
        case STEP_ADJOINT: return blas_adjoint(v);                                                 \
        case STEP_BATCH: return blas_batch(v, arg[0], arg[1]);                                     \
        case STEP_ITEM: return blas_item(v, arg[0]);                                               \
        case STEP_LOWER: return blas_lower(v);                                                     \
        case STEP_UPPER: return blas_upper(v);                                                     \
        case STEP_UNIT: return blas_unit(v);                                                       \
        default: return blas_readonly(v);                                                          \
        }                                                                                          \
    }                                                                                              \
    static inline blas_view(T) T##_view(const test_case *t, const char *name) {                    \
        const operand *x = operand_named(t, name);                                                 \
        blas_view(T) v = {0};                                                                      \
        const view_chain *r = x->spread_view.length ? &x->spread_view : &x->view;                  \
        for (int32_t i = 0; i < r->length; i++) v = T##_step(x->pointer, v, &r->steps[i]);         \
        if (v.rows != x->view.rows || v.cols != x->view.cols || v.count != x->count)               \
            fail_case(t, "the view %s came out as %" PRId64 " of %" PRId64 "x%" PRId64, name,      \
                      v.count, v.rows, v.cols);                                                    \
        return v;                                                                                  \
    }

DEFINE_VIEW_OF(element)
DEFINE_VIEW_OF(real)
DEFINE_VIEW_OF(int)
DEFINE_VIEW_OF(int64_t)

static inline blas_view(element) band_view(const test_case *t) {
    const band *b = &t->band;
    blas_view(element) A = blas_banded(element_view(t, "A"), b->rows, b->kl, b->ku);
    if (b->lower) A = blas_lower(A);
    if (b->upper) A = blas_upper(A);
    if (b->unit) A = blas_unit(A);
    return element_step(NULL, A, &(const step){.kind = b->flip});
}

#define VIEW(name) element_view(t, #name)
#define REAL_VIEW(name) real_view(t, #name)
#define BAND band_view(t)
#define INTEGERS(name) int_view(t, #name)
#define SIDE (t->left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT)

/* A call's macro selects on the types of its arguments, so each form that an argument can take is
 * a branch: WITH_...(name, statement) runs the statement with `name` declared in the right form. */
#define HAS(name, trait) (operand_named(t, #name)->traits & (trait))
#define POINTER(T, name) ((T *)operand_named(t, #name)->pointer)
#define LET(T, name, value, ...)                                                                   \
    {                                                                                              \
        T const name = value;                                                                      \
        __VA_ARGS__;                                                                               \
    }
#define LET_VIEW(T, name, ...) LET(blas_view(T), name, T##_view(t, #name), __VA_ARGS__)
#define LET_VALUE(T, name, ...) LET(T, name, *POINTER(T, name), __VA_ARGS__)
#define CHOOSE(condition, yes, no)                                                                 \
    if (condition) {                                                                               \
        yes                                                                                        \
    } else {                                                                                       \
        no                                                                                         \
    }

#if ELEMENT_IS_COMPLEX
#define REAL_OR_NOT(WITH, name, ...)                                                               \
    CHOOSE(HAS(name, IS_REAL), WITH(real, name, __VA_ARGS__), WITH(element, name, __VA_ARGS__))
#else
#define REAL_OR_NOT(WITH, name, ...) WITH(element, name, __VA_ARGS__)
#endif

#define WITH_TYPE(T, name, ...)                                                                    \
    CHOOSE(HAS(name, IS_ON_HOST), LET_VALUE(T, name, __VA_ARGS__), LET_VIEW(T, name, __VA_ARGS__))
#define WITH_REAL(name, ...) WITH_TYPE(real, name, __VA_ARGS__)
#define WITH_EITHER(name, ...) REAL_OR_NOT(WITH_TYPE, name, __VA_ARGS__)
#define WITH_SCALAR(name, ...)                                                                     \
    CHOOSE(HAS(name, IS_ON_HOST), REAL_OR_NOT(LET_VALUE, name, __VA_ARGS__),                       \
           LET_VIEW(element, name, __VA_ARGS__))
#define WITH_SCALARS(...) WITH_SCALAR(alpha, WITH_SCALAR(beta, __VA_ARGS__))
#define WITH_RESULT(T, ...)                                                                        \
    CHOOSE(HAS(result, IS_ON_HOST), LET(T *, result, POINTER(T, result), __VA_ARGS__),             \
           LET_VIEW(T, result, __VA_ARGS__))

#endif
