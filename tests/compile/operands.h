/* The variables that the tables of mistakes use. The letters are BLAS's. */
#include <tgblas.h>

extern cublasHandle_t handle;
extern cublasXtHandle_t xt;
extern blas_ctx *ctx;
extern cudaStream_t stream;

extern float *s, **ss;
extern double *d, **dd;
extern cuComplex *c, **cc;
extern cuDoubleComplex *z, **zz;
__extension__ extern float _Complex *c99_c;
__extension__ extern double _Complex *c99_z;
extern void *v, **vv;
extern int *i;
extern int64_t *i64;
extern short *i16;
extern uint32_t *u32;
extern cublasOperation_t *ops;

extern const float *const_s, **const_ss, *const *const_const_ss;
extern const cuComplex *const_c, **const_cc;
extern const int *const_i;

extern blas_array_float array_s;
extern blas_array_double array_d;
extern blas_array_cfloat array_c;
extern blas_array_cdouble array_z;
extern blas_array_int array_i;
extern const blas_array_float const_array_s;
extern volatile blas_array_float volatile_array_s;
extern volatile blas_view_float volatile_view_s;

extern blas_array_int64 array_i64;
extern const blas_array_int const_array_i;
extern const blas_view_float view_s;
extern const blas_view_double view_d;
extern const blas_view_cfloat view_c;
extern const blas_view_cdouble view_z;
extern const blas_view_int view_i;

extern blas_half *h, **hh;
extern blas_bf16 *b, **bb;
extern const blas_half *const_h;
extern blas_array_half array_h;
extern blas_array_bf16 array_b;
extern const blas_array_half const_array_h;
extern const blas_view_half view_h;
extern const blas_view_bf16 view_b;

extern int8_t *i8, **ii8;
extern int **ii;
extern blas_fp8_e4m3 *e4m3;
extern const blas_view_int8 view_i8;
extern const blas_view_fp8_e4m3 view_e4m3;
extern const blas_view_fp8_e5m2 view_e5m2;

#ifdef __cplusplus
extern std::complex<float> *std_c, **std_cc;
extern std::complex<double> *std_z;
extern std::complex<int> *std_i;
extern const std::complex<float> *const_std_c;

extern __half *cuda_h, **cuda_hh;
extern __nv_bfloat16 *cuda_b;
extern const __half *const_cuda_h;
#endif
