#!/usr/bin/env bash
# A copy of include/, and each of the README's own cc lines for the back end.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

cp -r "$checkout/include" .

declare -A marks=([cuda]=-lcublas [host]=-DTGBLAS_HOST)
lines=$(sed -z 's/\\\n//g' "$checkout/README.md" | grep -e "^cc .*prog\.c.* ${marks[$backend]} ")

# The README's $CUDA has the usual layout, which a toolkit from wheels or conda lacks.
mkdir cuda
if [[ $backend == cuda ]]; then
    ln -s "$CUDA_INCLUDE" cuda/include
    ln -s "$(cuda_libdir)" cuda/lib64
fi

# try LINE EXAMPLE [OUTPUT]
try() {
    rm -f a.out
    cp "$checkout/examples/$2" prog.c
    CUDA=$scratch/cuda bash -euc "$1"
    check_program ./a.out "${@:3}"
}

# Every line builds a program of the core. Checked calls need NVRTC.
while read -r line; do
    try "$line" first.c $'14 32\n32 77'
    if [[ $backend == host || $line == *-lnvrtc* ]]; then try "$line" first_checked.c $'14 32\n32 77'; fi
    if [[ $line == *-lnvrtc* ]]; then
        try "$line" ../tests/install/nvrtc.c
        check_nvrtc ./a.out "$scratch/cuda"
    fi
done <<<"$lines"
