"""How a case is checked and timed, and the row that reports it."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

import torch

from report.rows import Row

Form = Callable[..., Any]
Figure = float | str  # seconds for a call, or the reason why there is no time
FAILED, WRONG = "failed", "wrong"
ROUNDS = 5

# The fields of tgblas's row that a row with another baseline repeats.
SHARED_FIELDS = ("group", "name", "operation", "type", "variant", "n", "k", "count", "seconds")


class Case(Protocol):
    sample_seconds: float

    def forms(self) -> Sequence[Form]:
        """Ways to write the work. The eager figure is the fastest, and the first is compiled."""

    def operands(self, device: str) -> Sequence[Any]: ...

    def is_correct(self, form: Form, operands: Sequence[Any]) -> bool: ...


def set_up() -> None:
    torch.set_grad_enabled(False)
    torch.set_float32_matmul_precision("highest")


def wait_for(device: str) -> None:
    if device == "cuda":
        torch.cuda.synchronize()


def time_calls(run: Callable[[], Any], wait: Callable[[], None], repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        run()
    wait()
    return (time.perf_counter() - start) / repeats


def time_median(run: Callable[[], Any], wait: Callable[[], None], sample_seconds: float) -> float:
    wait()
    repeats = 1 + int(sample_seconds / time_calls(run, wait, 1))
    return statistics.median(time_calls(run, wait, repeats) for _ in range(ROUNDS))


def guarded(what: object, attempt: Callable[[], Figure]) -> Figure:
    """An exception in one figure must not lose the others."""
    try:
        return attempt()
    except Exception as error:
        print(f"{what}: {error!r:.400}", file=sys.stderr, flush=True)
        return FAILED


def measure(case: Case, forms: Sequence[Form], device: str) -> Figure:
    """The time of the fastest form, if all are correct."""

    def attempt() -> Figure:
        operands = case.operands(device)
        if not all(case.is_correct(form, operands) for form in forms):
            return WRONG
        wait = partial(wait_for, device)
        return min(time_median(partial(f, *operands), wait, case.sample_seconds) for f in forms)

    return guarded(case, attempt)


def report(row: Row, baseline: str, figure: Figure, may_be_missing: bool = False) -> bool:
    """Prints tgblas's row with this baseline, and returns whether the row counts as correct."""
    correct = not isinstance(figure, str) or (may_be_missing and figure != WRONG)
    made = {key: row[key] for key in SHARED_FIELDS if key in row}
    made |= {
        "correct": correct and row["correct"],
        "baseline": baseline,
        "torch": torch.__version__,
    }
    made["note" if isinstance(figure, str) else "baseline_seconds"] = figure
    print(json.dumps(made), flush=True)
    if "BENCH_PROGRESS" in os.environ:
        ratio = figure if isinstance(figure, str) else f"{figure / row['seconds']:.2f}x"
        print(f"{row['name']}: {ratio} {baseline}", file=sys.stderr, flush=True)
    return correct
