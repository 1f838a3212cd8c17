"""Checks and times cases under torch.compile.

Compiling takes most of the time, so worker processes share it. Nothing is timed until they have all
finished, and then only one case at a time. A crash in the compiler loses one worker's figures.
"""

import fcntl
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import torch

from .timing import FAILED, Case, Figure, Form, measure, set_up, wait_for

LATE = "not compiled in time"
GRACE = 20  # seconds, for a compilation under way at the deadline, and for a worker's timing


def run_worker(
    cases: list[Case], device: str, deadline: float, lock_path: str, parent: Connection
) -> None:
    """Compiles, tells the parent, waits until it may use the device, and sends its figures."""
    set_up()
    torch._dynamo.config.cache_size_limit = len(cases) + 1
    lock = os.open(lock_path, os.O_RDONLY)

    # The first call autotunes its kernels by timing them, so it must have the device to itself.
    def inductor_then_lock(graph: Any, inputs: Any) -> Any:
        kernels = torch._dynamo.lookup_backend("inductor")(graph, inputs)
        fcntl.flock(lock, fcntl.LOCK_EX)
        return kernels

    def compile_case(case: Case) -> Form | str:
        if time.time() > deadline:
            return LATE
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            operands = case.operands(device)
            wait_for(device)
            fcntl.flock(lock, fcntl.LOCK_UN)
            form: Callable[..., Any] = torch.compile(
                case.forms()[0], backend=inductor_then_lock, fullgraph=True, dynamic=False
            )
            form(*operands)
            wait_for(device)
            return form
        except Exception as error:
            print(f"{case}: {error!r:.400}", file=sys.stderr, flush=True)
            return FAILED
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)

    if device == "cuda":
        torch.cuda.synchronize()  # makes the context, which is slow, outside the lock
    compiled = [compile_case(case) for case in cases]
    torch.cuda.empty_cache()
    parent.send(None)
    parent.recv()
    found = [f if isinstance(f, str) else measure(c, [f], device) for c, f in zip(cases, compiled)]
    torch.cuda.empty_cache()
    parent.send(found)
    parent.recv()  # exiting would disturb the next worker's timing


def measure_all(
    shares: list[list[Case]], device: str, compile_seconds: float
) -> dict[Case, Figure]:
    """Each share gets a worker, which starts no compilation after `compile_seconds`."""
    figures: dict[Case, Figure] = {case: LATE for share in shares for case in share}
    if not figures:
        return figures
    start = time.time()
    deadline = start + compile_seconds
    # Otherwise each worker would start a pool of its own.
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    spawn = multiprocessing.get_context("spawn")
    workers = []
    with tempfile.NamedTemporaryFile() as lock:
        for share in shares if compile_seconds else []:
            pipe, far_end = spawn.Pipe()
            arguments = (share, device, deadline, lock.name, far_end)
            process = spawn.Process(target=run_worker, args=arguments, daemon=True)
            process.start()
            far_end.close()
            workers.append((share, process, pipe))

        def receive(share: list[Case], process: Any, pipe: Connection, until: float) -> Any:
            """Kills a worker that has died or is late, and closes its pipe."""
            try:
                if pipe.poll(max(until - time.time(), 0)):
                    return pipe.recv()
            except (EOFError, OSError):
                figures.update(dict.fromkeys(share, FAILED))
            process.kill()
            process.join()
            pipe.close()
            return []

        for worker in workers:
            receive(*worker, deadline + GRACE)
    print(f"compiling took {time.time() - start:.0f} s", file=sys.stderr, flush=True)

    for share, process, pipe in workers:
        if not pipe.closed and process.is_alive():
            pipe.send(None)
            for case, figure in zip(share, receive(share, process, pipe, time.time() + GRACE)):
                figures[case] = figure
    for _, process, _ in workers:
        process.kill()
    for _, process, _ in workers:
        process.join()
    return figures
