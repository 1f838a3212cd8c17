#!/usr/bin/env python3
"""families.h has every S, D, C and Z routine that the toolkit's cublas_api.h declares, and
direct_ex.c has every Ex routine that is not left out here.

usage: entry_points.py COMPILER [FLAG...], with the flags that find CUDA
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent

# A routine's name starts with its type letter, or with I and the letter, as in Isamax. That leaves
# out the 16-bit and 8-bit routines: Hgemm, HSHgemvBatched, TSTgemvBatched, Uint8gemmBias.
TYPED = re.compile(r"[SDCZ]|I[sdcz]")
# The Ex forms take their types as arguments. The others only happen to start with a type letter.
NOT_WRAPPED = re.compile(r"\w+Ex|Create|Destroy|Set[A-Z]\w*")
ROTATION_SCALARS = "it only computes a few scalars, which blas_rotg and blas_rotmg do in float"
COMPLEX_INT8 = "it adds only complex int8_t inputs, which are no element type"
LEFT_OUT = {
    "RotgEx": ROTATION_SCALARS,
    "RotmgEx": ROTATION_SCALARS,
    "RotmEx": "its five parameters would be rounded to 16 bits; blas_rot does the same work",
    "CgemmEx": COMPLEX_INT8,
    "Cgemm3mEx": COMPLEX_INT8,
    "CsyrkEx": COMPLEX_INT8,
    "Csyrk3mEx": COMPLEX_INT8,
    "CherkEx": COMPLEX_INT8,
    "Cherk3mEx": COMPLEX_INT8,
}
# Sgemm, Sgemm_v2 and Sgemm_v2_64 are one routine.
NAME = r"\bcublas([A-Za-z0-9]+)\w*"

TABLE = """
#include "batch.h"
#define FAMILY(name, entry_point, ...) in_the_table entry_point
#include "families.h"
"""


def preprocess(command: list[str], source: str) -> str:
    return subprocess.check_output([*command, "-E", "-P", "-xc", "-"], input=source, text=True)


def declared(compiler: list[str]) -> set[str]:
    return set(re.findall(NAME + r"\s*\(", preprocess(compiler, "#include <cublas_v2.h>\n")))


def ex_faults(names: set[str]) -> list[str]:
    theirs = {name for name in names if name.endswith("Ex")}
    ours = set(re.findall(NAME, (HERE / "direct_ex.c").read_text(encoding="utf-8")))
    faults = [f"direct_ex.c lacks cublas{name}" for name in sorted(theirs - ours - set(LEFT_OUT))]
    stale = set(LEFT_OUT) - (theirs - ours)
    return faults + [f"cublas{name} is not left out" for name in sorted(stale)]


def tabled(compiler: list[str]) -> set[str]:
    command = [*compiler, f"-I{HERE}", f"-I{HERE.parent}", f"-I{HERE.parents[1]}/include"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cmocka.h").touch()  # the table's headers include it, but its names need none
        command.append(f"-I{folder}")
        text = "".join(preprocess([*command, f"-DELEMENT_{letter}"], TABLE) for letter in "SDCZ")
    return set(re.findall(r"in_the_table\s+" + NAME, text))


def main(compiler: list[str]) -> int:
    names, ours = declared(compiler), tabled(compiler)
    theirs = {name for name in names if TYPED.match(name) and not NOT_WRAPPED.fullmatch(name)}
    faults = ex_faults(names)
    faults += [f"families.h lacks cublas{name}" for name in sorted(theirs - ours)]
    faults += [f"cublas_api.h lacks cublas{name}" for name in sorted(ours - theirs)]
    print(*faults, f"{len(theirs)} routines, {len(faults)} faults", sep="\n")
    return 1 if faults or not theirs else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
