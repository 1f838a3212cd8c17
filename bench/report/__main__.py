"""Reads FOLDER/rows.jsonl, and writes FOLDER/tables.md. If the rows include the roofline or solvers
group, it also draws FOLDER/roofline.svg. It fails if an answer was wrong."""

import argparse
import sys
from pathlib import Path

from .heat_map import draw
from .rows import rows_in
from .tables import tables


def main() -> int:
    parser = argparse.ArgumentParser("PYTHONPATH=bench python3 -m report", description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    folder = parser.parse_args().folder
    try:
        rows = rows_in((folder / "rows.jsonl").read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        sys.exit(f"report: {error}")
    (folder / "tables.md").write_text(tables(rows), encoding="utf-8")
    if points := [row for row in rows if "family" in row and "roofline_seconds" in row]:
        (folder / "roofline.svg").write_text(draw(points), encoding="utf-8")
    wrong = [row for row in rows if not row["correct"]]
    for row in wrong:
        print(f"WRONG: {row['group']}: {row['name']}; baseline: {row.get('baseline', 'none')}")
    print(f"{len(rows)} rows, {len(wrong)} wrong; the tables are in {folder / 'tables.md'}")
    return int(not rows or bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
