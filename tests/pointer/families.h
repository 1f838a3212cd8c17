/* One valid call of every family that has the element type. The includer defines
 * FAMILY(our name, cuBLAS's entry point, members of `arguments`...). */
#if defined(ELEMENT_S)
#define BY_TYPE(s, d, c, z) cublas##s
#elif defined(ELEMENT_D)
#define BY_TYPE(s, d, c, z) cublas##d
#elif defined(ELEMENT_C)
#define BY_TYPE(s, d, c, z) cublas##c
#else
#define BY_TYPE(s, d, c, z) cublas##z
#endif

#define REAL_OR_COMPLEX(r, c) BY_TYPE(S##r, D##r, C##c, Z##c)
#define TYPED(name) REAL_OR_COMPLEX(name, name)

/* clang-format off */
FAMILY(iamax, BY_TYPE(Isamax, Idamax, Icamax, Izamax), n, x, incx, index)
FAMILY(iamin, BY_TYPE(Isamin, Idamin, Icamin, Izamin), n, x, incx, index)
FAMILY(asum, BY_TYPE(Sasum, Dasum, Scasum, Dzasum), n, x, incx, real_result)
FAMILY(nrm2, BY_TYPE(Snrm2, Dnrm2, Scnrm2, Dznrm2), n, x, incx, real_result)
FAMILY(axpy, TYPED(axpy), n, alpha, x, incx, y, incy)
FAMILY(copy, TYPED(copy), n, x, incx, y, incy)
FAMILY(swap, TYPED(swap), n, x, incx, y, incy)
FAMILY(dot, REAL_OR_COMPLEX(dot, dotu), n, x, incx, y, incy, result)
FAMILY(dotu, REAL_OR_COMPLEX(dot, dotu), n, x, incx, y, incy, result)
FAMILY(dotc, REAL_OR_COMPLEX(dot, dotc), n, x, incx, y, incy, result)
FAMILY(scal, TYPED(scal), n, alpha, x, incx)
FAMILY(scal, BY_TYPE(Sscal, Dscal, Csscal, Zdscal), n, real_alpha, x, incx)
FAMILY(rot, TYPED(rot), n, x, incx, y, incy, real_alpha, beta)
FAMILY(rot, BY_TYPE(Srot, Drot, Csrot, Zdrot), n, x, incx, y, incy, real_alpha, real_beta)
FAMILY(rotg, TYPED(rotg), alpha, beta, real_result, result)

FAMILY(gemv, TYPED(gemv), op, m, n, alpha, A, lda, x, incx, beta, y, incy)
FAMILY(gbmv, TYPED(gbmv), op, m, n, kl, ku, alpha, A, lda, x, incx, beta, y, incy)
FAMILY(symv, TYPED(symv), uplo, n, alpha, A, lda, x, incx, beta, y, incy)
FAMILY(hemv, REAL_OR_COMPLEX(symv, hemv), uplo, n, alpha, A, lda, x, incx, beta, y, incy)
FAMILY(hbmv, REAL_OR_COMPLEX(sbmv, hbmv), uplo, n, kl, alpha, A, lda, x, incx, beta, y, incy)
FAMILY(hpmv, REAL_OR_COMPLEX(spmv, hpmv), uplo, n, alpha, A, x, incx, beta, y, incy)
FAMILY(ger, REAL_OR_COMPLEX(ger, geru), m, n, alpha, x, incx, y, incy, A, lda)
FAMILY(geru, REAL_OR_COMPLEX(ger, geru), m, n, alpha, x, incx, y, incy, A, lda)
FAMILY(gerc, REAL_OR_COMPLEX(ger, gerc), m, n, alpha, x, incx, y, incy, A, lda)
FAMILY(syr, TYPED(syr), uplo, n, alpha, x, incx, A, lda)
FAMILY(her, REAL_OR_COMPLEX(syr, her), uplo, n, real_alpha, x, incx, A, lda)
FAMILY(hpr, REAL_OR_COMPLEX(spr, hpr), uplo, n, real_alpha, x, incx, A)
FAMILY(syr2, TYPED(syr2), uplo, n, alpha, x, incx, y, incy, A, lda)
FAMILY(her2, REAL_OR_COMPLEX(syr2, her2), uplo, n, alpha, x, incx, y, incy, A, lda)
FAMILY(hpr2, REAL_OR_COMPLEX(spr2, hpr2), uplo, n, alpha, x, incx, y, incy, A)
FAMILY(trmv, TYPED(trmv), uplo, op, diag, n, A, lda, x, incx)
FAMILY(tbmv, TYPED(tbmv), uplo, op, diag, n, kl, A, lda, x, incx)
FAMILY(tpmv, TYPED(tpmv), uplo, op, diag, n, A, x, incx)
FAMILY(trsv, TYPED(trsv), uplo, op, diag, n, A, lda, x, incx)
FAMILY(tbsv, TYPED(tbsv), uplo, op, diag, n, kl, A, lda, x, incx)
FAMILY(tpsv, TYPED(tpsv), uplo, op, diag, n, A, x, incx)

FAMILY(gemm, TYPED(gemm), op, plain, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc)
FAMILY(symm, TYPED(symm), side, uplo, m, n, alpha, A, lda, B, ldb, beta, C, ldc)
FAMILY(hemm, REAL_OR_COMPLEX(symm, hemm), side, uplo, m, n, alpha, A, lda, B, ldb, beta, C, ldc)
FAMILY(syrk, TYPED(syrk), uplo, op, n, k, alpha, A, lda, beta, C, ldc)
FAMILY(herk, REAL_OR_COMPLEX(syrk, herk), uplo, plain, n, k, real_alpha, A, lda, real_beta, C, ldc)
FAMILY(syr2k, TYPED(syr2k), uplo, op, n, k, alpha, A, lda, B, ldb, beta, C, ldc)
FAMILY(her2k, REAL_OR_COMPLEX(syr2k, her2k),
       uplo, plain, n, k, alpha, A, lda, B, ldb, real_beta, C, ldc)
FAMILY(syrkx, TYPED(syrkx), uplo, op, n, k, alpha, A, lda, B, ldb, beta, C, ldc)
FAMILY(herkx, REAL_OR_COMPLEX(syrkx, herkx),
       uplo, plain, n, k, alpha, A, lda, B, ldb, real_beta, C, ldc)
FAMILY(trmm, TYPED(trmm), side, uplo, op, diag, m, n, alpha, A, lda, B, ldb, C, ldc)
FAMILY(trsm, TYPED(trsm), side, uplo, op, diag, m, n, alpha, A, lda, B, ldb)

FAMILY(gemv_batched, TYPED(gemvBatched), op, m, n, alpha, As, lda, Bs, incx, beta, Cs, incy, count)
FAMILY(gemv_strided_batched, TYPED(gemvStridedBatched),
       op, m, n, alpha, A, lda, stride, B, incx, stride, beta, C, incy, stride, count)
FAMILY(gemm_batched, TYPED(gemmBatched),
       op, plain, m, n, k, alpha, As, lda, Bs, ldb, beta, Cs, ldc, count)
FAMILY(gemm_strided_batched, TYPED(gemmStridedBatched),
       op, plain, m, n, k, alpha, A, lda, stride, B, ldb, stride, beta, C, ldc, stride, count)
FAMILY(trsm_batched, TYPED(trsmBatched), side, uplo, op, diag, m, n, alpha, As, lda, Cs, ldc, count)
FAMILY(getrf_batched, TYPED(getrfBatched), n, Cs, ldc, pivots, infos, count)
FAMILY(getrs_batched, TYPED(getrsBatched), op, n, k, As, lda, pivots, Cs, ldc, host_info, count)
FAMILY(getri_batched, TYPED(getriBatched), n, As, lda, pivots, Cs, ldc, infos, count)
FAMILY(matinv_batched, TYPED(matinvBatched), n, As, lda, Cs, ldc, infos, count)
FAMILY(geqrf_batched, TYPED(geqrfBatched), m, n, Cs, ldc, Ds, host_info, count)
FAMILY(gels_batched, TYPED(gelsBatched), plain, m, n, k, Cs, ldc, Ds, ldb, host_info, infos, count)

FAMILY(geam, TYPED(geam), op, plain, m, n, alpha, A, lda, beta, B, ldb, C, ldc)
FAMILY(dgmm, TYPED(dgmm), side, m, n, A, lda, x, incx, C, ldc)
FAMILY(tpttr, TYPED(tpttr), uplo, n, A, C, ldc)
FAMILY(trttp, TYPED(trttp), uplo, n, A, lda, C)

#if ELEMENT_IS_COMPLEX
FAMILY(gemm3m, TYPED(gemm3m), op, plain, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc)
#else
FAMILY(rotm, TYPED(rotm), n, x, incx, y, incy, param)
FAMILY(rotmg, TYPED(rotmg), alpha, beta, real_alpha, real_beta, param)
FAMILY(sbmv, TYPED(sbmv), uplo, n, kl, alpha, A, lda, x, incx, beta, y, incy)
FAMILY(spmv, TYPED(spmv), uplo, n, alpha, A, x, incx, beta, y, incy)
FAMILY(spr, TYPED(spr), uplo, n, alpha, x, incx, A)
FAMILY(spr2, TYPED(spr2), uplo, n, alpha, x, incx, y, incy, A)
#endif

#ifdef ELEMENT_C
FAMILY(gemm3m_batched, TYPED(gemm3mBatched),
       op, plain, m, n, k, alpha, As, lda, Bs, ldb, beta, Cs, ldc, count)
FAMILY(gemm3m_strided_batched, TYPED(gemm3mStridedBatched),
       op, plain, m, n, k, alpha, A, lda, stride, B, ldb, stride, beta, C, ldc, stride, count)
#endif

#if HAS_GROUPED_GEMM
FAMILY(gemm_grouped_batched, TYPED(gemmGroupedBatched),
       ops, ops, ms, ns, ks, alpha, As, lds, Bs, lds, beta, Cs, lds, groups, group_sizes)
#endif
/* clang-format on */
