"""Compiles each C block of the manual as a file, and on the host runs those that have a main.
Those, and the examples, must also survive running out of device memory.

usage: programs.py BACKEND COMPILE_COMMAND... -- LINK_ARGUMENT...
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from manual import ROOT, pages, place, verdict

BLOCK = re.compile(r"^ *```c\n(.*?)^ *```$", re.M | re.S)
FOREIGN_INCLUDE = {"host": r"#include <(cublas|cuda|cufft)", "cuda": r"#include <cblas\.h>"}
MP_INCLUDE = "#include <tgblas/mp.h>"  # tried only where the command has the flags for it
CUFFT_INCLUDE = "#include <cufft.h>"  # tried only where the toolkit has it
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic-errors"]
STARVED = ["-include", str(ROOT / "tests/docs/starved.h")]
LIMITS = [1, 8, 24, 64, 1000, 20000]  # bytes


def failure(command: list[str], source: str = "") -> str:
    done = subprocess.run(
        command, input=source, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    return f"exit status {done.returncode}\n{done.stdout}" if done.returncode else ""


def crash_when_starved(command: list[str], source: str, link: list[str], program: str) -> str:
    if "blas_create(" not in source or MP_INCLUDE in source:
        return ""
    if fault := failure([*command, *STARVED, "-o", program, *link], source):
        return fault
    for limit in LIMITS:
        settings = {**os.environ, "STARVED_BYTES": str(limit)}
        done = subprocess.run([program], env=settings, capture_output=True, check=False)
        if done.returncode < 0:
            return f"killed by signal {-done.returncode} under a memory limit of {limit}"
    return ""


def try_block(source: str, backend: str, compiler: list[str], link: list[str]) -> str:
    command = [*compiler, *STRICT, "-x", "c", "-"]
    if backend != "host" or not re.search(r"\bint main\(", source):
        return failure([*command, "-fsyntax-only"], source)
    with tempfile.TemporaryDirectory() as folder:
        program = str(Path(folder) / "program")
        return (
            failure([*command, "-o", program, *link], source)
            or failure([program])
            or crash_when_starved(command, source, link, program)
        )


def main(backend: str, *arguments: str) -> int:
    split = arguments.index("--")
    compiler, link = list(arguments[:split]), list(arguments[split + 1 :])
    faults: list[str] = []
    checked = 0
    for page in pages():
        for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
            if re.search(FOREIGN_INCLUDE[backend], block[1]):
                continue
            if MP_INCLUDE in block[1] and "-DOMPI_SKIP_MPICXX" not in compiler:
                continue
            if CUFFT_INCLUDE in block[1] and try_block(CUFFT_INCLUDE, backend, compiler, link):
                continue
            checked += 1
            if fault := try_block(block[1], backend, compiler, link):
                faults.append(f"{place(page, block.start())}: {fault}")
    for example in sorted(ROOT.glob("examples/*.c")) if backend == "host" else []:
        with tempfile.TemporaryDirectory() as folder:
            source, program = example.read_text(encoding="utf-8"), str(Path(folder) / "program")
            if fault := crash_when_starved([*compiler, "-x", "c", "-"], source, link, program):
                faults.append(f"{example.relative_to(ROOT)}: {fault}")
    return verdict(faults, checked, "blocks")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
