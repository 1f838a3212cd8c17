#!/usr/bin/env python3
"""Times the compiler at -O2 on a file of 200 checked calls whose views are nested two deep.

Usage: compile_time.py COMPILER [ARGUMENT...]
"""

import itertools
import subprocess
import sys
import time

MATRICES = [
    "blas_transposed(blas_block({}, i, i, n, n))",
    "blas_block(blas_adjoint({}), i, 0, n, n)",
    "blas_transposed(blas_item({}, i))",
]
VECTORS = ["blas_reversed(blas_row({}, i))", "blas_slice(blas_col({}, i), 0, n, 2)"]
TRIANGLE = "blas_lower(blas_block({}, 0, i, n, n))"
CALLS = [
    "mat_gemm(gpu, 2, {A}, {B}, 1, {C})",
    "mat_gemv(gpu, 2, {A}, {x}, 0, {y})",
    "vec_axpy(gpu, 2, {x}, {y})",
    "vec_dot(gpu, {x}, {y}, result)",
    "vec_mul(gpu, {x}, {y}, {y})",
    "mat_geam(gpu, 1, {A}, -1, {B}, {C})",
    "mat_syrk(gpu, 1, {A}, 1, {C})",
    "mat_symm(gpu, CUBLAS_SIDE_LEFT, 1, {T}, {B}, 0, {C})",
    "mat_trsm(gpu, CUBLAS_SIDE_LEFT, 1, {T}, {C})",
    "mat_ger(gpu, 1, {x}, {y}, {C})",
]


def source(functions: int, calls_each: int) -> str:
    matrices, vectors, calls = map(itertools.cycle, (MATRICES, VECTORS, CALLS))
    lines = ["#include <tgblas.h>"]
    for f in range(functions):
        lines.append(
            f"void f{f}(blas_ctx *gpu, blas_array_float A, blas_array_float B, blas_array_float C,"
            " int64_t i, int64_t n, float *result) {"
        )
        lines.append(f"    n += {f};")  # or the compiler would merge equal functions
        for call in itertools.islice(calls, calls_each):
            views = {name: next(matrices).format(name) for name in "ABC"}
            views |= {"x": next(vectors).format("B"), "y": next(vectors).format("C")}
            lines.append(f"    blas_{call.format(T=TRIANGLE.format('A'), **views)};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def main() -> None:
    command = [*sys.argv[1:], "-std=c11", "-O2", "-c", "-x", "c", "-", "-o", "/dev/null"]
    for functions, calls_each in ((1, 1), (20, 10), (1, 200)):
        start = time.perf_counter()
        subprocess.run(command, input=source(functions, calls_each), text=True, check=True)
        seconds = time.perf_counter() - start
        print(f"{functions} function(s) of {calls_each} call(s): {seconds:.2f} s")


if __name__ == "__main__":
    main()
