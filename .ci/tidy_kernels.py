#!/usr/bin/env python3
"""tidy_kernels.py FOLDER runs clang-tidy on the kernels that the tests compiled there for the CPU.

It takes one for each kernel and set of operand types, or of a formula's first type, and lays it out
so that a finding is readable.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from jobs import ROOT, run_all

# CUDA's keywords and functions are those of the tests.
FLAGS = ["-std=c++17", f"-I{ROOT}/tests/support/emulator"]
TIDY = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy"]


def main() -> int:
    chosen: dict[tuple[str, str], Path] = {}
    # By text: a file's name depends on the folder that it was built in.
    for source in sorted(Path(sys.argv[1]).glob("*.cpp"), key=Path.read_text):
        (types,) = re.findall(r"TYPES\[\] = \{(.*?)\}", source.read_text())
        name = source.stem.rpartition("-")[0]
        chosen.setdefault((name, types.split(",")[0] if name == "formula" else types), source)

    headers = (ROOT / "include/tgblas").rglob("*.h")
    # A kernel's name starts its tgblas_kernel. A solver's method starts with the names of up to two.
    pattern = r'(?:tgblas_kernel|tgblas_solver_method) \w+ = \{\s*"(.*?)"(?:,\s*"(.*?)")?'
    names = {n for h in headers for pair in re.findall(pattern, h.read_text()) for n in pair if n}
    if names != {name for name, _ in chosen}:
        sys.exit(f"of the kernels {sorted(names)}, the tests ran {sorted({n for n, _ in chosen})}")

    with tempfile.TemporaryDirectory() as folder:
        copies = [Path(folder, source.name) for source in chosen.values()]
        for copy, source in zip(copies, chosen.values()):
            # A launcher makes Index an int only where no offset overflows one, which clang-tidy cannot see.
            copy.write_text(source.read_text().replace("Coded<INDEX>::Type", "int64_t"))
        subprocess.run(["clang-format", "-i", f"--style=file:{ROOT}/.clang-format", *copies], check=True)
        return run_all([[*TIDY, str(copy), "--", *FLAGS] for copy in copies])


if __name__ == "__main__":
    sys.exit(main())
