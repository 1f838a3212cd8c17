#!/usr/bin/env bash
# run.sh [SECONDS [OPTION...]] fuzzes blas_eval under ASan and UBSan, for a minute by default. The
# options go to libFuzzer. The corpus, and any input that fails, are kept in build/fuzz.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../../../scripts/common.sh"
here=$root/tests/ops/formula/fuzz
mkdir -p "$builds/fuzz/corpus"
cd "$builds/fuzz"

read -ra openblas <<<"$(pkg-config --libs openblas)"
clang -std=c11 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -DTGBLAS_HOST \
    -I"$root/include" -I"$root/tests" "$here/target.c" "$root/tests/support/number.c" \
    "$here"/../{arguments,elements,formula,operations}.c "${openblas[@]}" -lm -o fuzzer
split -l 1 "$here/corpus.txt" corpus/given-
OPENBLAS_NUM_THREADS=1 ./fuzzer -dict="$here/words.dict" -max_len=4200 -timeout=2 \
    -max_total_time="${1:-60}" "${@:2}" corpus
