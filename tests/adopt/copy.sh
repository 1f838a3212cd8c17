#!/usr/bin/env bash
# A copy of include/, and the README's own cc line for the back end.
# shellcheck source=tests/adopt/common.sh
source "$(dirname "$0")/common.sh"

cp -r "$checkout/include" .
cp "$checkout/examples/template/main.c" prog.c

declare -A marks=([cuda]=-lcublas [host]=-DTGBLAS_HOST)
line=$(grep -e "^cc .*prog\.c.* ${marks[$backend]} " "$checkout/README.md")

# The README's $CUDA has the usual layout, which a toolkit from wheels or conda lacks.
mkdir cuda
if [[ $backend == cuda ]]; then
    ln -s "$CUDA_INCLUDE" cuda/include
    ln -s "$(dirname "$(find -L "$CUDA_INCLUDE"/../lib{64,} -name libcublas.so -print -quit)")" cuda/lib64
fi
CUDA=$scratch/cuda bash -euc "$line"
check_program ./a.out
