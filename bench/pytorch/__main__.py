"""Prints rows of JSON like those of the benchmark program. It fails if an answer is wrong, or if a
figure other than torch.compile's is missing."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path

import torch

from report.rows import Row, rows_in

from . import compiled, decompositions, formulas, index_add, large_calls, solvers
from .programs import Gpt2, Kalman, KMeans, Mvdr
from .timing import Case, measure, report, set_up

EXAMPLES: dict[str, Callable[[int], Case]] = {"kalman": Kalman, "mvdr": Mvdr, "k-means": KMeans}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("PYTHONPATH=bench python3 -m pytorch", description=__doc__)
    add = parser.add_argument
    action = parser.add_mutually_exclusive_group(required=True).add_argument
    action("--rows", type=Path, help="time PyTorch and CuPy on the work of these rows")
    action("--gpt2", type=Path, metavar="PROGRAM", help="run its gpt2 group, and check the logits")
    add("--workers", type=int, default=12, help="processes that compile formulas (12)")
    add("--compile-seconds", type=float, default=50, help="start no compilation after this (50)")
    add("--cpu", action="store_true", help="for the host back end, with a tiny GPT-2")
    given = parser.parse_args()
    if given.workers < 1:
        parser.error("--workers must be at least 1")
    return given


def measure_examples(rows: list[Row], device: str) -> bool:
    correct = True
    for row in rows:
        if row["group"] in EXAMPLES:
            case = EXAMPLES[row["group"]](row["count"])
            correct &= report(row, "PyTorch", measure(case, case.forms(), device))
    return correct


def measure_eager_and_compiled(
    rows: list[Row], model: Gpt2, device: str, workers: int, compile_seconds: float
) -> bool:
    cases: dict[Case, Row] = {
        formulas.Formula(row["operation"], row["variant"], row["rows"], row["n"]): row
        for row in rows
        if row["group"] == "formulas" and row["n"] in formulas.WIDTHS
    }
    shares = [list(cases)[i::workers] for i in range(min(workers, len(cases)))]
    if gpt2 := [row for row in rows if row["group"] == "gpt2"]:
        cases[model] = gpt2[0]
        shares.append([model])  # it takes longest to compile, so it has a worker of its own
    torch.cuda.empty_cache()  # the workers need the memory
    figures = compiled.measure_all(shares, device, compile_seconds)
    correct = True
    for case, row in cases.items():
        correct &= report(row, "PyTorch eager", measure(case, case.forms(), device))
        correct &= report(row, "PyTorch compiled", figures[case], may_be_missing=True)
    return correct


def main() -> int:
    given = arguments()
    device = "cpu" if given.cpu else "cuda"
    model = Gpt2(2, 3, 48, 40, 101) if given.cpu else Gpt2()
    set_up()
    if given.gpt2:
        row = model.run_tgblas(given.gpt2.resolve(), device)
        print(json.dumps(row))
        return int(not row["correct"])

    rows = [row for row in rows_in(given.rows.read_text(encoding="utf-8")) if "torch" not in row]
    correct = large_calls.measure_rows(rows, device)
    correct &= solvers.measure_rows(rows, device)
    correct &= decompositions.measure_rows(rows, device)
    correct &= index_add.measure_rows(rows, device)
    correct &= measure_examples(rows, device)
    correct &= measure_eager_and_compiled(rows, model, device, given.workers, given.compile_seconds)
    return int(not correct)


if __name__ == "__main__":
    sys.exit(main())
