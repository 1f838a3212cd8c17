#!/usr/bin/env python3
"""tidy.py BUILD... runs clang-tidy once per source file, as the first build that has it sees it."""

import sys
from pathlib import Path

from jobs import preprocessor_flags, run_all


def main() -> int:
    sources: dict[Path, list[str]] = {}
    for build in sys.argv[1:]:
        sources = preprocessor_flags(Path(build)) | sources
    return run_all(
        [
            ["clang-tidy", "--quiet", str(source), "--", "-std=c11", *flags]
            for source, flags in sources.items()
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
