/* What a model needs. A model says what a checked call means: it declares the operands, runs the
 * call, and states what the outputs must hold. A solution is checked by its residual, which on
 * the well-conditioned matrices of these tests bounds its error.
 *
 * Below are the parts that several operations' models share. */
#ifndef TESTS_OPS_COMMON_RANDOM_CALLS_MODELS_H
#define TESTS_OPS_COMMON_RANDOM_CALLS_MODELS_H

#include "ref_batch.h"
#include "support/random.h"

/* An input with the output's shape: the output itself if `in_place`, and otherwise a new operand.
 */
const operand *add_input_for(test_case *t, const char *name, const operand *out, bool in_place,
                             int32_t traits);

/* The whole model of a copy between the operands "from" and "to". */
void expect_copy(test_case *t, bool vectors, int32_t source_traits, int32_t target_traits);

/* The traits of a symmetric operand, and a's transpose. For the variant routine, the traits of a
 * Hermitian operand, and a's adjoint. */
int32_t symmetric(const test_case *t);
ref_batch mirrored(const test_case *t, ref_batch a);

/* The traits of an output that beta multiplies. A beta of 0 must overwrite it without reading. */
int32_t output_for(ref_batch beta);

/* The whole model of C = alpha A B + beta C, or alpha B A + beta C. `traits` are A's, and `shape`
 * is the traits of B and C. */
void expect_product(test_case *t, bool left, int64_t inner, int32_t traits, int32_t shape);

/* Adds the storage "A" of a band matrix that the call sees as m x k, and returns that matrix. */
ref_batch add_band(test_case *t, int64_t k, int32_t traits);
void expect_band_product(test_case *t, int64_t k, int32_t traits);

/* Adds `each` integers for each matrix, as one vector, a column for each, or a batch. */
const operand *add_integers(test_case *t, const char *name, int64_t each, int64_t matrices,
                            int32_t traits);
int *integers_in(const operand *x, void *memory);

/* info is 0, except for the matrix t->singular. */
void expect_info(const test_case *t, const operand *info);

/* The columns of q are orthonormal. */
void expect_orthonormal(const test_case *t, const char *what, ref_batch q);

/* a diag(x), for a column x. */
ref_batch with_scaled_columns(const test_case *t, ref_batch a, ref_batch x);

/* Makes pivoting necessary, and keeps the condition number. */
void shuffle_rows(const operand *A);

#endif
