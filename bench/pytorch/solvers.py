"""The batches of the solvers group in PyTorch, timed with events as in time_solver.c."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, linalg

from report.rows import Row, grouped

from .timing import WRONG, Figure, guarded, report, wait_for

DTYPES = {"S": torch.float, "D": torch.double, "C": torch.cfloat, "Z": torch.cdouble}
MAX_MATRICES = 1 << 20  # these fill the GPU many times over, and more only take longer
SHORT_CALL, LONG_CALL = 5e-4, 2e-2  # seconds


@dataclass(frozen=True)
class Batch:
    operation: str
    type: str
    layout: str
    n: int
    count: int

    def operands(self, device: str) -> tuple[Tensor, Tensor]:
        """A and B. For an operation without a B, both are A."""
        rows = 2 * self.n if self.operation == "lstsq-tall" else self.n

        def draw(cols: int) -> Tensor:
            row_major = self.layout == "row-major" or cols == 1
            shape = (self.count, rows, cols) if row_major else (self.count, cols, rows)
            drawn = torch.randn(shape, dtype=DTYPES[self.type], device=device)
            return drawn if row_major else drawn.mT

        a = draw(self.n)
        if self.operation == "cholesky":
            a.copy_((a + a.mH) / 2)
        # lstsq needs this too, since it raises if any matrix is singular. It does not pivot, so
        # its time does not depend on the values.
        if self.operation not in ("lu", "solve", "inverse"):
            a.diagonal(dim1=1, dim2=2).fill_(10 + 3 * math.sqrt(self.n))
        if self.operation in ("lu", "cholesky", "inverse"):
            return a, a
        return a, draw(self.n if self.operation == "trsm" else 1)

    def in_place(self) -> bool:
        """Whether PyTorch can overwrite B, and so save a copy."""
        factors = self.operation in ("lu", "cholesky")
        return self.operation in ("trsv", "trsm") or (factors and self.layout == "col-major")

    def call(self, a: Tensor, b: Tensor) -> Callable[[], Any]:
        pivots = torch.empty(self.count, self.n, dtype=torch.int, device=a.device)
        info = torch.empty(self.count, dtype=torch.int, device=a.device)
        match self.operation:
            case "trsv" | "trsm":
                return lambda: (linalg.solve_triangular(a, b, upper=False, out=b),)
            case "lu":
                out = (b, pivots, info) if self.in_place() else None
                return lambda: linalg.lu_factor_ex(b, out=out)
            case "cholesky":
                return lambda: linalg.cholesky_ex(b, out=(b, info) if self.in_place() else None)
            case "solve":
                return lambda: linalg.solve_ex(a, b)
            case "inverse":
                return lambda: linalg.inv_ex(a)
            case _:
                return lambda: linalg.lstsq(a, b, driver="gels")

    def is_correct(self, a: Tensor, b: Tensor, answer: Any) -> bool:
        """Checks the residual of the last matrix, on the CPU."""
        a, b, x = (t[-1].cpu().to(torch.cdouble) for t in (a, b, answer[0]))
        if self.operation in ("trsv", "trsm"):
            a = a.tril()
        elif self.operation == "lu":
            p, lower, x = torch.lu_unpack(x, answer[1][-1].cpu())
            a = p @ lower
        elif self.operation == "cholesky":
            a, x = x, x.mH
        elif self.operation == "inverse":
            b = torch.eye(self.n)
        residual, scale = b - a @ x, a.norm() * x.norm() + b.norm()
        if self.operation.startswith("lstsq"):
            residual, scale = a.mH @ residual, a.norm() * scale
        bound = 30 * math.sqrt(self.n) * torch.finfo(DTYPES[self.type]).eps * scale
        return bool(residual.norm() <= bound)


class Timestamp:
    """An event in the device's stream, or on the CPU the wall clock."""

    def __init__(self, device: str) -> None:
        self.event = torch.cuda.Event(enable_timing=True) if device == "cuda" else None
        self.clock = time.perf_counter()
        if self.event:
            self.event.record()

    def until(self, end: "Timestamp") -> float:
        if self.event and end.event:
            return float(self.event.elapsed_time(end.event)) / 1e3
        return end.clock - self.clock


def measure(batch: Batch, device: str, expected: float) -> Figure:
    """The least time of a call. The first call may include loading a library, so it is repeated,
    unless it is long and within 10% of `expected`."""
    a, original = batch.operands(device)
    b = original.clone() if batch.in_place() else original
    call = batch.call(a, b)

    def least_of(calls: int) -> tuple[float, Any]:
        spans, answer = [], None
        for _ in range(calls):
            if b is not original:
                b.copy_(original)
            answer = None  # lets the allocator use its memory again
            start = Timestamp(device)
            answer = call()
            spans.append((start, Timestamp(device)))
        wait_for(device)
        return min((start.until(end) for start, end in spans), default=math.inf), answer

    first, answer = least_of(1)
    if not batch.is_correct(a, original, answer):
        return WRONG
    del answer
    seconds = first if LONG_CALL < first < 1.1 * expected else min(first, least_of(1)[0])
    more_calls = 7 if seconds < SHORT_CALL else 1 if seconds < LONG_CALL / 4 else 0
    return min(seconds, least_of(more_calls)[0])


def measure_rows(rows: list[Row], device: str) -> bool:
    """Reports PyTorch's time for each row of the solvers group, scaled to tgblas's batch size."""
    rows = [row for row in rows if row["group"] == "solvers"]
    torch.manual_seed(1)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    for operation in dict.fromkeys(row["operation"] for row in rows):  # loads its libraries
        warm_up = Batch(operation, "S", "row-major", 24, 64)
        guarded(warm_up, partial(measure, warm_up, device, 0))
    correct = True
    for layouts in grouped(rows, lambda r: f"{r['operation']} {r['type']} {r['n']}").values():
        expected = 0.0  # PyTorch's time in the other layout
        for row in layouts:
            count = min(row["matrices"], MAX_MATRICES)
            batch = Batch(row["operation"], row["type"], row["variant"], row["n"], count)
            figure = guarded(batch, partial(measure, batch, device, expected))
            expected = 0 if isinstance(figure, str) else figure
            correct &= report(row, "PyTorch", expected * row["matrices"] / count or figure)
    torch.set_num_threads(threads)
    return correct
