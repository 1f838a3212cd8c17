/* The header leaves these names to the user and to other libraries. Each declaration below fails
 * to compile if the name is already a macro, a type, a function or a constant. */
#include <tgblas.h>

#if defined(I) || defined(complex) || defined(CBLAS_H)
#error "tgblas.h leaks <complex.h> or <cblas.h>"
#endif

/* The toolkit may be on the default include path, so compiling is no proof of doing without it. */
#if defined(TGBLAS_HOST) && (defined(CUBLAS_API_H_) || defined(__VECTOR_TYPES_H__))
#error "the host back end includes the CUDA toolkit's headers"
#endif

int I, complex;
extern int CBLAS_ORDER, CBLAS_TRANSPOSE, CblasRowMajor, CblasNoTrans, blasint;
extern int ENTRY, FIND, ENTER, leaf, preorder; /* from <search.h> */
extern int blas_handle, blas_sgemm, blas_trans;
#ifndef TGBLAS_HOST
extern int cblas_saxpy, cblas_dgemm, saxpy_, dgemm_;
#endif

int main(void) { return I + complex; }
