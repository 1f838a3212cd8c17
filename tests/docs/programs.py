"""Compiles each C block of the manual as a file, and on the host runs those that have a main.

usage: programs.py BACKEND COMPILE_COMMAND... -- LINK_ARGUMENT...
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from manual import pages, place, verdict

BLOCK = re.compile(r"^ *```c\n(.*?)^ *```$", re.M | re.S)
FOREIGN_INCLUDE = {"host": r"#include <(cublas|cuda)", "cuda": r"#include <cblas\.h>"}
MP_INCLUDE = "#include <tgblas/mp.h>"  # tried only where the command has the flags for it
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic-errors"]


def failure(command: list[str], source: str = "") -> str:
    done = subprocess.run(
        command, input=source, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    return f"exit status {done.returncode}\n{done.stdout}" if done.returncode else ""


def try_block(source: str, backend: str, compiler: list[str], link: list[str]) -> str:
    command = [*compiler, *STRICT, "-x", "c", "-"]
    if backend != "host" or not re.search(r"\bint main\(", source):
        return failure([*command, "-fsyntax-only"], source)
    with tempfile.TemporaryDirectory() as folder:
        program = str(Path(folder) / "program")
        return failure([*command, "-o", program, *link], source) or failure([program])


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
            checked += 1
            if fault := try_block(block[1], backend, compiler, link):
                faults.append(f"{place(page, block.start())}: {fault}")
    return verdict(faults, checked, "blocks")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
