"""PyTorch's two ways to do the layer of linear.c, on data of the same layout and distribution."""

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

Row = dict[str, Any]


def time_alone(run: Callable[[], Any], wait: Callable[[], None], solo: dict[str, Any]) -> float:
    """The twin of time_alone in measure.h, with the settings that the C side used."""
    wait()
    time.sleep(solo["rest"])
    samples: list[float] = []
    end = time.perf_counter() + solo["duration"]
    while (start := time.perf_counter()) < end:
        for _ in range(solo["calls"]):
            run()
        wait()
        samples.append((time.perf_counter() - start) / solo["calls"])
    return statistics.median_high(samples)


def measure(torch: Any, row: Row) -> Iterator[Row]:
    functional = torch.nn.functional
    m, n, k = row["m"], row["n"], row["k"]
    torch.manual_seed(1)
    x = torch.randn(m, k, device="cuda").bfloat16()
    weights = (torch.randn(n, k, device="cuda") / k**0.5).bfloat16()
    bias = torch.randn(n, device="cuda").bfloat16()
    transposed = weights.t()

    def layer(*operands: Any) -> Any:
        return functional.gelu(functional.linear(*operands), approximate="tanh")

    sample = slice(None, None, max(1, (m - 1) // 43))
    expected = layer(*(each.cpu().double() for each in (x[sample], weights, bias)))
    ways: dict[str, Callable[[], torch.Tensor]] = {
        "fused": lambda: torch._addmm_activation(bias, x, transposed, use_gelu=True),
        "two kernels": lambda: layer(x, weights, bias),
    }
    for way, run in ways.items():
        error = float((run()[sample].cpu().double() - expected).norm() / expected.norm())
        seconds = time_alone(run, torch.cuda.synchronize, row["solo"])
        yield {"way": way, "seconds": seconds, "correct": error <= torch.finfo(x.dtype).eps}
