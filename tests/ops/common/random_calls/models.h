/* What each checked call means. A model names its operands as the call in calls.c does. Where one
 * serves two routines, the second is the trial's variant. */
#ifndef TESTS_PROPERTY_MODELS_H
#define TESTS_PROPERTY_MODELS_H

#include "table.h"

/* entrywise.c */
void model_scal(trial *t);
void model_fill(trial *t);
void model_axpy(trial *t);
void model_swap(trial *t);
void model_rot(trial *t);
void model_mul(trial *t);
void model_div(trial *t);
void model_geam(trial *t);
void model_dgmm(trial *t);
void model_copy(trial *t);     /* of vectors, of matrices */
void model_transfer(trial *t); /* put, get */

/* reductions.c */
void model_sum(trial *t);
void model_dot(trial *t);   /* dot, dotc */
void model_norm(trial *t);  /* nrm2, asum */
void model_iamax(trial *t); /* iamax, iamin */

/* products.c; the variant is the Hermitian or conjugating one */
void model_gemv(trial *t);
void model_symv(trial *t);
void model_gemm(trial *t);
void model_symm(trial *t);
void model_ger(trial *t);
void model_syr(trial *t);
void model_syr2(trial *t);
void model_syrk(trial *t);
void model_syr2k(trial *t);

/* bands.c */
void model_gbmv(trial *t);
void model_sbmv(trial *t); /* symv, hemv */
void model_tbmv(trial *t); /* trmv, trsv */

/* solvers.c */
void expect_triangular_result(const trial *t, bool left, table a, table b, table x);
void model_trmv(trial *t); /* trmv, trsv */
void model_trmm(trial *t); /* trmm, trsm */
void model_lu(trial *t);
void model_lu_solve(trial *t);
void model_solve(trial *t);
void model_cholesky(trial *t);
void model_cholesky_solve(trial *t);
void model_inverse(trial *t);
void model_lstsq(trial *t);

#endif
