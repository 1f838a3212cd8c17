#!/usr/bin/env bash
# Where tgblas.h cannot work, the compiler's first error says what to do.
set -euo pipefail
cd "$(dirname "$0")/.."

# expect ADVICE COMMAND...
expect() {
    local first
    first=$(LC_ALL=C "${@:2}" -Iinclude -fsyntax-only -include tgblas.h .ci/empty.c 2>&1 |
        grep -m1 'error: ' || true)
    [[ $first == *core.h:*"$1"* ]] || { echo "FAILED: ${*:2}: ${first:-no error}"; exit 1; }
}

for compiler in gcc clang; do
    expect 'compile with -std=c11' "$compiler" -DTGBLAS_HOST -std=c99
    expect 'or -std=c++17' "$compiler" -DTGBLAS_HOST -xc++ -std=c++14
    # -nostdinc hides a toolkit that is in the compiler's usual folders.
    expect 'cannot find cublas_v2.h: add -I' env -u CPATH "$compiler" -std=c11 -nostdinc
done
