"""index_add_ in PyTorch: by atomics, which is its default, and in its deterministic mode."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from report.rows import Row

from .timing import Form, measure, report


@dataclass(frozen=True)
class IndexAdd:
    a_rows: int
    cols: int
    b_rows: int
    sample_seconds = 3e-3

    def forms(self) -> list[Form]:
        return [lambda A, index, B: B.index_add_(0, index, A)]

    def operands(self, device: str) -> list[Tensor]:
        return [
            torch.rand(self.a_rows, self.cols, device=device),
            torch.randint(self.b_rows, (self.a_rows,), device=device),
            torch.zeros(self.b_rows, self.cols, device=device),
        ]

    def is_correct(self, form: Form, operands: Sequence[Tensor]) -> bool:
        """One row of B. PyTorch sums in float, so the tolerance is wide."""
        A, index, _ = operands
        expected = A[index == index[0]].double().sum(0)
        return bool(form(*operands)[index[0]].double().allclose(expected, rtol=1e-3))


def measure_rows(rows: list[Row], device: str) -> bool:
    correct = True
    for row in (row for row in rows if row["group"] == "index-add"):
        case = IndexAdd(row["count"], row["n"], row["k"])
        for name, is_deterministic in (("PyTorch deterministic", True), ("PyTorch atomic", False)):
            torch.use_deterministic_algorithms(is_deterministic)
            correct &= report(row, name, measure(case, case.forms(), device))
    return correct
