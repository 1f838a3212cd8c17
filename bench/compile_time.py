#!/usr/bin/env python3
"""Prints the compiler's least CPU time at -O2, and the bytes of code, for a few kinds of file.

Usage: compile_time.py COMPILER [ARGUMENT...]
"""

import itertools
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 3

ONE_CHECKED_CALL = """#include <tgblas.h>
void f(blas_ctx *gpu, blas_array_float A, blas_array_float B, blas_array_float C) {
    blas_mat_gemm(gpu, 1, A, B, 0, C);
}
"""
CORE_ONLY = """
int square(float *host, int64_t n) {
    blas_ctx *gpu = blas_create(NULL);
    blas_array(float) A = {0}, C = {0};
    blas_upload(gpu, &A, host, n, n);
    blas_resize(gpu, &C, n, n);
    blas_gemm(gpu, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, 1, A.data, n, A.data, n, 0, C.data, n);
    blas_download(gpu, &C, host);
    const cublasStatus_t status = blas_check(gpu);
    blas_destroy(gpu);
    return (int)status;
}
"""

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
    """Checked calls whose views are nested two deep."""
    matrices, vectors, calls = map(itertools.cycle, (MATRICES, VECTORS, CALLS))
    lines = ["#include <tgblas.h>"]
    for f in range(functions):
        lines.append(
            f"void f{f}(blas_ctx *gpu, blas_array_float A, blas_array_float B, blas_array_float C,"
            " int64_t i, int64_t n, float *result) {"
        )
        lines.append(f"    n += {f};")  # otherwise the compiler would merge identical functions
        for call in itertools.islice(calls, calls_each):
            views = {name: next(matrices).format(name) for name in "ABC"}
            views |= {"x": next(vectors).format("B"), "y": next(vectors).format("C")}
            lines.append(f"    blas_{call.format(T=TRIANGLE.format('A'), **views)};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def output(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def cpu_seconds(command: list[str], text: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output(command, text)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(compiler: list[str], name: str, text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        result = str(Path(folder, "file.o"))
        command = [*compiler, "-std=c11", "-O2", "-c", "-x", "c", "-", "-o", result]
        seconds = min(cpu_seconds(command, text) for _ in range(RUNS))
        code = int(output(["size", result]).splitlines()[1].split()[0])
    print(f"{name:<46}{seconds:6.2f} s {code:9,} bytes of code", flush=True)


def main() -> None:
    compiler = sys.argv[1:]
    if not compiler:
        sys.exit(__doc__)
    for flags in ([], ["-DTGBLAS_EXTERN"]):
        measure(compiler + flags, " ".join(["one blas_mat_gemm", *flags]), ONE_CHECKED_CALL)
    for header in ("tgblas/core.h", "tgblas.h"):
        measure(compiler, f"only the core, from <{header}>", f"#include <{header}>{CORE_ONLY}")
    for functions, calls_each in ((1, 1), (20, 10), (1, 200)):
        name = f"nested views, {functions} function(s) of {calls_each} call(s)"
        measure(compiler, name, source(functions, calls_each))


if __name__ == "__main__":
    main()
