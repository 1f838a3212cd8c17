#!/usr/bin/env bash
# symbols.sh COMPILER...: where C symbols have a prefix, as in Mach-O, OpenBLAS's are named with it.
set -euo pipefail
assembly=$("$@" -w -DTGBLAS_HOST -U__USER_LABEL_PREFIX__ -D__USER_LABEL_PREFIX__=_ -xc -S -o - - <<'END'
#include <tgblas/core.h>
int dot(cublasHandle_t *h, float *x) {
    return cublasCreate(h) || blas_axpy(*h, 1, 2, x, 1, x, 1) || blas_dot(*h, 1, x, 1, x, 1, x);
}
END
)
for symbol in _saxpy_ _cblas_sdot _openblas_get_config; do
    grep -qw "$symbol" <<<"$assembly" || { echo "no reference to $symbol"; exit 1; }
done
