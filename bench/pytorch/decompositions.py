"""The decompositions in PyTorch, and in CuPy if it is installed.

Each library gets row-major matrices, as its users would pass them, and that time stands for both
layouts. Their speeds differ by orders of magnitude from one size to the next, so a batch grows
until a call is long enough to time and the time for each matrix has stopped falling.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from report.rows import Row

from .large_calls import Library, load_libraries
from .solvers import DTYPES, MAX_MATRICES
from .timing import WRONG, Figure, guarded, report, time_calls, wait_for

GROUPS = ("decompositions", "single-decompositions", "large-decompositions")
LONG_ENOUGH = 8e-3  # seconds
FIRST_COUNT = 2
MAX_EIGH_MATRICES = 1 << 16  # cuSOLVER's workspace for a larger batch can be too large


@dataclass(frozen=True)
class Work:
    call: str  # its name in torch.linalg and cupy.linalg
    type: str
    rows: int
    cols: int
    count: int  # 1 stands for a matrix without a batch dimension

    @staticmethod
    def of(row: Row) -> "Work":
        call = row["operation"].removesuffix("-tall")
        return Work(call, row["type"], row.get("k") or row["n"], row["n"], row["matrices"])

    def operand(self, device: str) -> Tensor:
        batch = (self.count,) if self.count > 1 else ()
        a = torch.randn((*batch, self.rows, self.cols), dtype=DTYPES[self.type], device=device)
        if self.call == "eigh":
            a = (a + a.mH).contiguous()
        if self.call == "det":  # so that the determinant does not overflow
            a *= math.sqrt(math.e / self.cols)
        wait_for(device)
        return a

    def bind(self, lib: Library, a: Tensor) -> Callable[[], Any]:
        options = {"full_matrices": False} if self.call == "svd" else {}
        shared = a if lib.xp is torch else lib.xp.from_dlpack(a)
        return partial(getattr(lib.xp.linalg, self.call), shared, **options)

    def is_correct(self, a: Tensor, answer: Any) -> bool:
        """Checks the last matrix, to about half its digits: the Jacobi methods lose several."""
        outputs = answer if isinstance(answer, tuple) else (answer,)
        found = [x if isinstance(x, Tensor) else torch.from_dlpack(x) for x in outputs]
        if self.count > 1:
            a, found = a[-1], [x[-1] for x in found]
        tolerance = 30 * math.sqrt(torch.finfo(a.dtype).eps)
        if self.call in ("det", "slogdet"):
            sign, logabs = torch.linalg.slogdet(a.cpu().to(torch.cdouble))
            log_found = found[1].item() if self.call == "slogdet" else 0
            ratio = found[0].item() / sign.item() * math.exp(log_found - logabs.item())
            return bool(abs(ratio - 1) <= tolerance * math.sqrt(self.cols))

        x = torch.randn((self.cols, 1), dtype=a.dtype, device=a.device)
        match self.call:
            case "qr":
                product = found[0] @ (found[1] @ x)
            case "eigh":
                product = found[1] @ (found[0][:, None] * (found[1].mH @ x))
            case "svd":
                product = found[0] @ (found[1][:, None] * (found[2] @ x))
            case _:
                product = a @ (found[0] @ (a @ x))
        error = (product - a @ x).cpu().norm()
        return bool(error <= tolerance * math.sqrt(self.rows) * x.cpu().norm())


def time_each(lib: Library, work: Work, device: str) -> Figure:
    """Seconds for each matrix, in a batch of just this size."""
    a = work.operand(device)
    call = work.bind(lib, a)
    if not work.is_correct(a, call()):
        return WRONG
    lib.wait()
    seconds = time_calls(call, lib.wait, 1)
    # Calls in a row, as for tgblas, so that only the last is waited for.
    if work.count == 1 and (repeats := min(15, int(LONG_ENOUGH / seconds))):
        seconds = min(seconds, time_calls(call, lib.wait, repeats))
    return seconds / work.count


def measure(lib: Library, work: Work, device: str) -> Figure:
    """Seconds for the whole batch. If a larger part of it fails, the smaller parts stand."""
    most = min(work.count, MAX_EIGH_MATRICES if work.call == "eigh" else MAX_MATRICES)
    count, least = min(most, FIRST_COUNT), math.inf
    while True:
        part = replace(work, count=count)
        each = guarded(f"{lib.name}, {part}", partial(time_each, lib, part, device))
        if isinstance(each, str):
            return each if math.isinf(least) else least * work.count
        has_levelled_off, least = each > 0.8 * least, min(least, each)
        if count == most or (has_levelled_off and each * count >= LONG_ENOUGH):
            return least * work.count
        count = min(most, max(2 * count, int(1.25 * LONG_ENOUGH / each)))


def compile_kernels(lib: Library, works: list[Work], device: str) -> None:
    """CuPy compiles the kernels around cuSOLVER on first use, which is quicker in parallel."""

    def run_once(work: Work) -> Figure:
        return time_calls(work.bind(lib, work.operand(device)), lib.wait, 1)

    small = {Work(w.call, w.type, 8, 8, min(w.count, FIRST_COUNT)) for w in works}
    with ThreadPoolExecutor(16) as threads:
        for work in small:
            threads.submit(guarded, f"{lib.name}, {work}", partial(run_once, work))


def measure_rows(rows: list[Row], device: str) -> bool:
    by_work: dict[Work, list[Row]] = {}
    for row in (row for row in rows if row["group"] in GROUPS):
        by_work.setdefault(Work.of(row), []).append(row)
    torch.manual_seed(1)
    correct = True
    # PyTorch is last in the list, and goes first: it has nothing to compile.
    for lib in reversed(load_libraries(device) if by_work else []):
        if lib.xp is not torch:
            torch.cuda.empty_cache()
            compile_kernels(lib, list(by_work), device)
        for work, layouts in by_work.items():
            figure = measure(lib, work, device)
            for row in layouts:
                correct &= report(row, lib.name, figure)
    return correct
