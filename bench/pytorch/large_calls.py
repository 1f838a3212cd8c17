"""Large BLAS calls, transfers and the linear layer in PyTorch, and in CuPy if it is installed.

Each library does the work as its users would write it, into an existing output where it can.
Neither has trmv or syrk, so they multiply full matrices.
"""

import math
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

from report.rows import Row

from .timing import WRONG, Figure, guarded, report, time_calls, time_median, wait_for

CheckedCall = tuple[Callable[[], Any], Callable[[Any], bool]]  # the check takes the call's result

BLOCK = 1 << 20  # large operands repeat a random block of this length
DTYPES = {"S": "float32", "D": "float64", "C": "complex64"}


@dataclass
class Library:
    name: str
    xp: Any
    to_device: Callable[[Any], Any]
    to_host: Callable[[Any], Any]
    copy: Callable[[Any, Any], Any]  # these three take the destination first
    upload: Callable[[Any, Any], Any]
    download: Callable[[Any, Any], Any]
    allocate: Callable[[int], Any]
    wait: Callable[[], None]


def load_cupy() -> Library:
    import cupy

    return Library(
        "CuPy",
        cupy,
        to_device=cupy.asarray,
        to_host=cupy.asnumpy,
        copy=cupy.copyto,
        upload=lambda to, host: to.set(host),
        download=lambda host, x: x.get(out=host),
        allocate=lambda size: cupy.empty(size, dtype=cupy.uint8),
        wait=cupy.cuda.runtime.deviceSynchronize,
    )


def load_torch(device: str) -> Library:
    return Library(
        "PyTorch",
        torch,
        to_device=lambda host: torch.from_numpy(host).to(device, copy=True),
        to_host=lambda x: x.cpu().numpy(),
        copy=lambda to, x: to.copy_(x),
        upload=lambda to, host: to.copy_(torch.from_numpy(host)),
        download=lambda host, x: torch.from_numpy(host).copy_(x),
        allocate=lambda size: torch.empty(size, dtype=torch.uint8, device=device),
        wait=partial(wait_for, device),
    )


def load_libraries(device: str) -> list[Library]:
    libraries = [load_torch(device)]
    if device == "cuda":
        try:
            libraries.insert(0, load_cupy())
        except (ImportError, OSError) as error:
            print(f"CuPy is left out: {error}", file=sys.stderr)
    return libraries


def random_array(lib: Library, seed: int, dtype: str, *shape: int) -> tuple[Any, Any]:
    """A random device array, and on the host the block that it repeats."""
    real, imaginary = np.random.default_rng(seed).uniform(-1, 1, (2, BLOCK))
    block = (real + 1j * imaginary if dtype.startswith("complex") else real).astype(dtype)
    size = math.prod(shape)
    repeated = lib.xp.tile(lib.to_device(block), (-(-size // BLOCK),))
    return repeated[:size].reshape(shape), block


def close_to(lib: Library, expected: Any, terms: int = 1) -> Callable[[Any], bool]:
    """Checks an answer's leading elements. Rounding grows as the square root of `terms`."""

    def check(answer: Any) -> bool:
        wanted = np.ravel(expected)
        found = lib.to_host(answer.reshape(-1)[: wanted.size])
        bound = 8 * np.finfo(found.dtype).eps * math.sqrt(terms) * np.abs(wanted).max()
        return bool(np.abs(found - wanted).max() <= bound)

    return check


def vector_call(lib: Library, row: Row) -> CheckedCall:
    xp, call, n, dtype = lib.xp, row["operation"], row["n"], DTYPES[row["type"]]
    x, hx = random_array(lib, 1, dtype, n)
    if call == "iamax":
        return lambda: xp.abs(x).argmax(), lambda index: int(index) == np.abs(hx).argmax()
    if call in ("nrm2", "asum"):
        order = 2 if call == "nrm2" else 1
        norm = np.linalg.norm(hx.astype("float64"), order) * (n / BLOCK) ** (1 / order)
        return lambda: xp.linalg.norm(x, order), close_to(lib, norm, 1 << 14)
    if call == "scal":
        return lambda: xp.multiply(x, -1.0, out=x), close_to(lib, -hx)
    out = xp.zeros_like(x)
    if call == "copy":
        return lambda: lib.copy(out, x), lambda _: close_to(lib, hx)(out)
    y, hy = random_array(lib, 2, "float32", n)
    return lambda: xp.multiply(x, y, out=out), close_to(lib, hx * hy)


def gemm_call(lib: Library, row: Row) -> CheckedCall:
    n, sample = row["n"], 64
    (a, ha), (b, hb) = (random_array(lib, seed, "float32", row["count"], n, n) for seed in (1, 2))
    out = lib.xp.zeros_like(a)
    expected = np.resize(ha, (sample, n, n)).astype("float64") @ np.resize(hb, (sample, n, n))
    return lambda: lib.xp.matmul(a, b, out=out), close_to(lib, expected, n)


def trmv_call(lib: Library, row: Row) -> CheckedCall:
    n = row["n"]
    (full, ha), (x, hx) = random_array(lib, 1, "float32", n, n), random_array(lib, 2, "float32", n)
    upper = "upper" in row["variant"]
    a = lib.xp.triu(full) if upper else lib.xp.tril(full)
    top = np.resize(ha, (64, n)).astype("float64")
    expected = (np.triu(top) if upper else np.tril(top)) @ hx[:n]
    return lambda: a @ x, close_to(lib, expected, n)


def syrk_call(lib: Library, row: Row) -> CheckedCall:
    a, block = random_array(lib, 1, "float64", row["n"], row["k"])
    top = np.resize(block, (4, row["k"]))
    return lambda: a @ a.T, close_to(lib, top @ top[0], row["k"])


def transfer_call(lib: Library, row: Row) -> CheckedCall:
    x, block = random_array(lib, 1, "float32", row["n"] // 4)
    host = np.tile(-block, x.shape[0] // BLOCK)
    if row["operation"] == "upload":
        return lambda: lib.upload(x, host), lambda _: close_to(lib, -block)(x[-BLOCK:])
    return lambda: lib.download(host, x), lambda _: np.array_equal(host[-BLOCK:], block)


def allocation_call(lib: Library, row: Row) -> CheckedCall:
    size = row["n"]
    return lambda: lib.allocate(size), lambda x: x.nbytes == size


def replay_call(lib: Library, row: Row) -> CheckedCall:
    n, count = row["n"], row["k"]
    (a, ha), (x, hx) = random_array(lib, 1, "float32", n, n), random_array(lib, 2, "float32", n)
    y, z = lib.xp.zeros_like(x), lib.xp.zeros_like(x)

    def steps() -> Any:
        for _ in range(count):
            lib.xp.matmul(a, x, out=y)
            lib.xp.subtract(z, y, out=z)
        return z

    expected = -count * np.resize(ha, (n, n)).astype("float64") @ hx[:n]
    return steps, close_to(lib, expected, n + count)


CALLS = {"elementwise": vector_call, "reduce": vector_call, "batched": gemm_call}  # by group
CALLS |= {"trmv": trmv_call, "syrk": syrk_call, "transfer": transfer_call}
CALLS |= {"allocation": allocation_call, "graph": replay_call}


def is_measured(row: Row) -> bool:
    """Only one type of each call is measured, and only the layout that these libraries have."""
    if row["group"] in ("trmv", "syrk"):
        return "row-major" in row["variant"]
    if row["group"] == "batched" and (
        row["operation"] != "batched-gemm" or row["n"] not in (3, 4, 8, 16)
    ):
        return False
    usual_type = "C" if row["operation"] == "mul-by-real" else "S"
    return row["group"] in CALLS and row.get("type", "S") == usual_type


def measure(lib: Library, row: Row) -> Figure:
    run, check = CALLS[row["group"]](lib, row)
    return time_median(run, lib.wait, 3e-3) if check(run()) else WRONG


def time_after_rest(run: Callable[[], Any], wait: Callable[[], None], row: Row) -> float:
    """The same method as time_after_rest in ops/linear.c, with the settings that it used."""
    wait()
    time.sleep(row["rest"])
    samples = []
    end = time.perf_counter() + row["duration"]
    while time.perf_counter() < end:
        samples.append(time_calls(run, wait, row["repeats"]))
    return statistics.median_high(samples)


def measure_linear(row: Row, fused: bool, device: str) -> Figure:
    """The layer of ops/linear.c, on data of the same layout and distribution."""
    functional = torch.nn.functional
    m, n, k = row["m"], row["n"], row["k"]
    torch.manual_seed(1)
    x = torch.randn(m, k, device=device).bfloat16()
    weights = (torch.randn(n, k, device=device) / k**0.5).bfloat16()
    bias = torch.randn(n, device=device).bfloat16()

    def layer(*operands: Any) -> Any:
        return functional.gelu(functional.linear(*operands), approximate="tanh")

    run = partial(layer, x, weights, bias)
    if fused:
        run = partial(torch._addmm_activation, bias, x, weights.t(), use_gelu=True)
    sample = slice(None, None, max(1, (m - 1) // 43))
    expected = layer(*(each.cpu().double() for each in (x[sample], weights, bias)))
    error = float((run()[sample].cpu().double() - expected).norm() / expected.norm())
    if not error <= torch.finfo(x.dtype).eps:
        return WRONG
    return time_after_rest(run, partial(wait_for, device), row)


def measure_rows(rows: list[Row], device: str) -> bool:
    correct = True
    for row in (row for row in rows if row["group"] == "linear"):
        for name, fused in (("PyTorch, fused", True), ("PyTorch, two kernels", False)):
            correct &= report(row, name, guarded(name, partial(measure_linear, row, fused, device)))

    rows = list(filter(is_measured, rows))
    for lib in load_libraries(device) if rows else []:
        for row in rows:
            correct &= report(row, lib.name, guarded(row["name"], partial(measure, lib, row)))
    return correct
