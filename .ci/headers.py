#!/usr/bin/env python3
"""headers.py CUDA_BUILD compiles each header alone, to show that it includes what it uses."""

import sys
from collections.abc import Iterator
from pathlib import Path

from jobs import ROOT, STRICT, backend_flags, mp_flags, run_all

MP_BACKENDS = {"cublasmp.h": "cuda", "pblas.h": "host"}
# In an operation's folder, the start of a file's name says which back end it belongs to.
CUDA_PREFIXES = ("cuda", "kernel", "cusolver", "cublaslt")
HOST_PREFIXES = ("host",)


def commands(header: Path, backends: dict[str, list[str]]) -> Iterator[list[str]]:
    only = [name for name in backends if f"/backend/{name}/" in header.as_posix()]
    if "ops" in header.parts:
        only += ["cuda"] if header.name.startswith(CUDA_PREFIXES) else []
        only += ["host"] if header.name.startswith(HOST_PREFIXES) else []
    only += [MP_BACKENDS[header.name]] if header.name in MP_BACKENDS else []
    is_mp = "mp" in (header.stem, header.parent.name)
    cxx = header.name.endswith("_cxx.h")
    compiler = ["g++", "-xc++", "-std=c++17"] if cxx else ["gcc", "-xc", "-std=c11"]
    variants = [backends[name] for name in only or backends]
    if only != ["host"] and "cusolver" in header.read_text().lower():
        variants.append([*backends["cuda"], "-DTGBLAS_CUSOLVER"])
    for flags in variants:
        yield [
            *compiler,
            *STRICT,
            *(mp_flags() if is_mp else []),
            *flags,
            f"-I{ROOT}/include",
            "-fsyntax-only",
            "-include",
            str(header),
            f"{ROOT}/.ci/empty.c",
        ]


def main() -> int:
    backends = backend_flags(Path(sys.argv[1]))
    headers = sorted((ROOT / "include").rglob("*.h"))
    return run_all([command for header in headers for command in commands(header, backends)])


if __name__ == "__main__":
    sys.exit(main())
