"""What the CI checks share: Meson's compile commands, and running many commands at once."""

import json
import os
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STRICT = ["-pedantic-errors", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]


def preprocessor_flags(build: Path) -> dict[Path, list[str]]:
    """Maps each source file to the -D and include flags of its last compilation in `build`."""
    flags: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        kept = [word for word in words if word.startswith(("-D", "-include"))]
        for option in ("-I", "-isystem"):
            folders = [word.removeprefix(option) for word in words if word.startswith(option)]
            kept += [f"{option}{(build / folder).resolve()}" for folder in folders]
        flags[(build / entry["file"]).resolve()] = kept
    return flags


def backend_flags(cuda_build: Path) -> dict[str, list[str]]:
    """Maps each back end to the flags that select it."""
    cuda = preprocessor_flags(cuda_build)[ROOT / "scripts/cuda/if_gpu.c"]
    return {"host": ["-DTGBLAS_HOST"], "cuda": [f for f in cuda if f.startswith("-isystem")]}


def mp_flags() -> list[str]:
    """What tgblas/mp.h needs besides, once .ci/run has installed it."""
    mpi = subprocess.check_output(["pkg-config", "--variable=includedir", "ompi-c"], text=True)
    folders = [f"{os.environ[home]}/include" for home in ("CUBLASMP_HOME", "NCCL_HOME")]
    return ["-DOMPI_SKIP_MPICXX", *(f"-isystem{folder}" for folder in (*folders, mpi.strip()))]


def succeeds(command: list[str]) -> bool:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        print(f"FAILED: {shlex.join(command)}\n{done.stdout}", flush=True)
    return done.returncode == 0


def run_all(commands: list[list[str]]) -> int:
    """Prints the output of the commands that fail, and returns an exit status."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = sum(pool.map(succeeds, commands))
    print(f"{passed} of {len(commands)} passed")
    return 0 if 0 < passed == len(commands) else 1
