#!/usr/bin/env python3
"""tidy.py BUILD... runs clang-tidy once per source file, as the first build that has it sees it."""

import sys
from pathlib import Path

from jobs import preprocessor_flags, run_all

# Not .cu: Debian 12's clang cannot parse device code for CUDA 12 or later.
STANDARDS = {".c": "-std=c11", ".cpp": "-std=c++17"}


def main() -> int:
    sources: dict[Path, list[str]] = {}
    builds = [Path(build).resolve() for build in sys.argv[1:]]
    for build in builds:
        sources = preprocessor_flags(build) | sources
    return run_all(
        [
            ["clang-tidy", "--quiet", str(source), "--", STANDARDS[source.suffix], *flags]
            for source, flags in sources.items()
            if source.suffix in STANDARDS and not any(map(source.is_relative_to, builds))
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
