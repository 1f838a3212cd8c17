"""The Kalman, MVDR, k-means and GPT-2 examples in PyTorch."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, linalg
from torch.nn import functional

from report.rows import Row, rows_in

from .timing import Form

sys.path.append(str(Path(__file__).resolve().parents[2] / "examples"))
import gpt2_export

Weights = dict[str, Tensor]  # by Hugging Face's names, without "transformer."
LOGIT_TOLERANCE = 1e-3


def agrees(form: Form, reference: Form, operands: Sequence[Tensor]) -> bool:
    """Whether the form is within 0.1% of the reference, run in double on the CPU."""
    found = form(*operands)
    # An operand of three dimensions is a batch. Only its last 16 matrices are checked.
    few = [t[-16:] if t.dim() == 3 else t for t in operands]
    expected = reference(*(t.cpu().to(torch.promote_types(t.dtype, torch.float64)) for t in few))
    return all(
        (ours[-16:].cpu() - theirs).abs().max() <= 1e-3 * theirs.abs().max()
        for ours, theirs in zip(found, expected, strict=True)
    )


@dataclass(frozen=True)
class Kalman:
    filters: int
    sample_seconds = 0.01

    @staticmethod
    def with_gain(*operands: Tensor) -> tuple[Tensor, Tensor]:
        F, Q, H, R, P, x, z = operands
        x, P = F @ x, F @ P @ F.T + Q
        PHt = P @ H.T
        K = linalg.solve_ex(H @ PHt + R, PHt, left=False).result
        return P - K @ (H @ P), x + K @ (z - H @ x)

    @staticmethod
    def as_example(*operands: Tensor) -> tuple[Tensor, Tensor]:
        """One solve and one product update both P and x."""
        F, Q, H, R, P, x, z = operands
        Px = torch.cat([F @ P @ F.T + Q, F @ x], 2)
        PHt, G = Px[..., :-1] @ H.T, H @ Px
        G[..., -1:] -= z
        Px.baddbmm_(PHt, linalg.solve_ex(H @ PHt + R, G).result, alpha=-1)
        return Px[..., :-1], Px[..., -1:]

    def forms(self) -> list[Form]:
        return [self.with_gain, self.as_example]

    def operands(self, device: str) -> list[Tensor]:
        F = torch.eye(6) + torch.diag(torch.full((3,), 0.5), 3)
        Q = torch.diag(torch.tensor([0.01] * 3 + [0.1] * 3))
        H = torch.tensor([[1, 0, 0, 0, 0, 0], [0.6, 0.8, 0, 0, 0, 0], [0, 0.6, 0.8, 0, 0, 0]])
        P = torch.eye(6).repeat(self.filters, 1, 1)
        x, z = torch.randn(self.filters, 6, 1), torch.randn(self.filters, 3, 1)
        return [t.to(device) for t in (F, Q, H, torch.eye(3) / 4, P, x, z)]

    def is_correct(self, form: Form, operands: Sequence[Tensor]) -> bool:
        return agrees(form, self.with_gain, operands)


@dataclass(frozen=True)
class KMeans:
    points: int
    sample_seconds = 0.01

    @staticmethod
    def step(X: Tensor, C: Tensor, label: Tensor, ones: Tensor) -> tuple[Tensor, Tensor, int]:
        nearest = torch.addmm((C * C).sum(1), X, C.T, alpha=-2).argmin(1)
        changed = (nearest != label).sum()
        sums = torch.zeros_like(C).index_add_(0, nearest, X)
        count = torch.zeros_like(C[:, :1]).index_add_(0, nearest, ones)
        return torch.where(count > 0, sums / count, C), nearest, int(changed)

    def forms(self) -> list[Form]:
        return [self.step]

    def operands(self, device: str) -> list[Tensor]:
        X = torch.randn(self.points, 128, device=device)
        label = torch.zeros(self.points, dtype=torch.int64, device=device)
        return [X, X[:1024].clone(), label, torch.ones(self.points, 1, device=device)]

    def is_correct(self, form: Form, operands: Sequence[Tensor]) -> bool:
        """The first points are the centres, so each is its own nearest."""
        C, nearest, _ = form(*operands)
        mean = operands[0][nearest == 7].mean(0)
        return bool(nearest[:1024].tolist() == list(range(1024)) and C[7].allclose(mean, atol=1e-4))


@dataclass(frozen=True)
class Mvdr:
    bins: int
    sample_seconds = 0.01

    @staticmethod
    def covariance(X: Tensor) -> Tensor:
        R = X @ X.mH / X.shape[-1]
        d = R.diagonal(dim1=1, dim2=2).real
        d += 0.01 * d.mean(1, keepdim=True)
        return R

    def by_cholesky(self, X: Tensor, a: Tensor) -> tuple[Tensor]:
        w = torch.cholesky_solve(a, linalg.cholesky_ex(self.covariance(X)).L)
        return (w / (a.conj() * w).sum(1, keepdim=True),)

    def by_lu(self, X: Tensor, a: Tensor) -> tuple[Tensor]:
        w = linalg.solve_ex(self.covariance(X), a).result
        return (w / (a.conj() * w).sum(1, keepdim=True),)

    def forms(self) -> list[Form]:
        return [self.by_cholesky, self.by_lu]

    def operands(self, device: str) -> list[Tensor]:
        return [torch.randn(self.bins, 16, n, dtype=torch.cfloat, device=device) for n in (256, 1)]

    def is_correct(self, form: Form, operands: Sequence[Tensor]) -> bool:
        return agrees(form, self.by_lu, operands)


@dataclass(frozen=True)
class Gpt2:
    """GPT-2 small with random weights, on a full context. The sizes have Hugging Face's names."""

    n_layer: int = 12
    n_head: int = 12
    n_embd: int = 768
    n_positions: int = 1024
    vocab_size: int = 50257
    sample_seconds = 0.04

    def forward(self, w: Weights, tokens: Tensor) -> Tensor:
        def norm(name: str, x: Tensor) -> Tensor:
            return functional.layer_norm(x, (self.n_embd,), w[name + ".weight"], w[name + ".bias"])

        def linear(name: str, x: Tensor) -> Tensor:
            return torch.addmm(w[name + ".bias"], x, w[name + ".weight"])

        n = self.n_positions
        x = functional.embedding(tokens, w["wte.weight"]) + w["wpe.weight"]
        for i in range(self.n_layer):
            qkv = linear(f"h.{i}.attn.c_attn", norm(f"h.{i}.ln_1", x))
            q, k, v = qkv.view(1, n, 3, self.n_head, -1).permute(2, 0, 3, 1, 4).unbind()
            y = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
            x = x + linear(f"h.{i}.attn.c_proj", y.transpose(1, 2).reshape(n, -1))
            y = functional.gelu(
                linear(f"h.{i}.mlp.c_fc", norm(f"h.{i}.ln_2", x)), approximate="tanh"
            )
            x = x + linear(f"h.{i}.mlp.c_proj", y)
        return functional.linear(norm("ln_f", x), w["wte.weight"])

    def forms(self) -> list[Form]:
        return [self.forward]

    def operands(self, device: str) -> tuple[Weights, Tensor]:
        d = self.n_embd
        block = {"ln_1": (d,), "attn.c_attn": (d, 3 * d), "attn.c_proj": (d, d)}
        block |= {"ln_2": (d,), "mlp.c_fc": (d, 4 * d), "mlp.c_proj": (4 * d, d)}
        layers = {f"h.{i}.{name}": block[name] for i in range(self.n_layer) for name in block}
        torch.manual_seed(1)

        def draw(*shape: int) -> Tensor:
            """At this scale attention is far from uniform, and the logits are of order 1."""
            return torch.randn(shape, device=device) / d**0.5

        w = {"wte.weight": draw(self.vocab_size, d), "wpe.weight": draw(self.n_positions, d)}
        for name, shape in (layers | {"ln_f": (d,)}).items():
            w[name + ".weight"] = draw(*shape) + ("ln_" in name)
            w[name + ".bias"] = draw(shape[-1])
        return w, torch.randint(self.vocab_size, (self.n_positions,), device=device)

    def is_correct(self, form: Form, operands: Sequence[Any]) -> bool:
        w, tokens = operands
        in_double = self.forward({name: w[name].double() for name in w}, tokens)
        return bool((form(w, tokens) - in_double).abs().max() <= LOGIT_TOLERANCE)

    def run_tgblas(self, program: Path, device: str) -> Row:
        """Runs programs/gpt2.c on the same weights. The row's error is the largest difference from
        the logits of PyTorch eager."""
        w, tokens = self.operands(device)
        expected = self.forward(w, tokens).cpu()
        tensors = {"transformer." + name: w[name] for name in w}
        model = SimpleNamespace(config=self, state_dict=lambda: tensors)
        with tempfile.TemporaryDirectory() as folder:
            weights, logits = Path(folder, "gpt2.bin"), Path(folder, "logits.bin")
            gpt2_export.write(weights, model, tokens.tolist())
            (row,) = rows_in(subprocess.check_output([program, "gpt2"], cwd=folder, text=True))
            found = torch.frombuffer(bytearray(logits.read_bytes()), dtype=torch.float32)
        error = float((found.view_as(expected) - expected).abs().max())
        return row | {"error": error, "correct": error <= LOGIT_TOLERANCE}
