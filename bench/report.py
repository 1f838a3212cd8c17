#!/usr/bin/env python3
"""report.py FOLDER reads rows.jsonl there, writes table.md, and prints the table."""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Row = dict[str, Any]

TYPES = ("float", "double", "cfloat", "cdouble")
MIB = 1 << 20

# The bars: the least ratio to cuBLAS or CUDA, the least share of the limit, the most pinned memory.
RATIOS = {"mul": 3, "mul by real": 15, "nrm2": 1.25, "iamax": 1.2, "trmv": 12, "syrk": 2.5}
RATIOS |= {"upload": 5, "download": 2.5, "allocate": 0.9, "replay": 0.98}
RATIOS |= {"gemm": 0.98, "split gemm": 1.5, "Xt dgemm": 0.95}
PYTORCH_RATIOS = {"fused": 0.98, "two kernels": 1.3}  # for linear
GEMM_RATIOS = {3: 20, 4: 25, 8: 6, 16: 2.2}
SHARES = {"mul": 0.95, "mul by real": 0.95, "batched gemm": 0.70}
SHARES |= dict.fromkeys(("nrm2", "asum", "iamax", "scal", "copy"), 0.92)
MOST_PINNED = 64 * MIB

LABELS = {
    "mul by real": "mul, complex by real, 2{power} elements",
    "trmv": "trmv, n = {n}, {variant}",
    "batched gemm": "batched gemm {n}×{n}",
    "batched gemv": "batched gemv {n}×{n}",
    "syrk": "dsyrk {n}×{k}, {variant}",
    "upload": "upload {mib} MiB from malloc",
    "download": "download {mib} MiB to malloc",
    "allocate": "resize for overwrite and free, {mib} MiB",
    "replay": "{count} × (gemv {n} + axpy), replayed",
    "gemm": "{type} gemm {n}³",
    "linear": "{type} linear + GELU {m}×{n}×{k}",
    "split gemm": "split float gemm {n}³, {variant}",
    "TF32 gemm": "TF32 gemm {n}³, {variant}",
    "Xt dgemm": "Xt dgemm {n}³, pinned and tuned",
}

# Where the ratio is against an expert's code: the work, that code, and the naive way.
BASELINES = {
    "allocate": (
        "Allocation",
        "cudaMallocAsync and cudaFreeAsync, on a pool that keeps its memory",
        "cudaMalloc and cudaFree",
    ),
    "replay": (
        "Replay",
        "a CUDA graph of the same cuBLAS calls, captured by hand",
        "plain launches",
    ),
    "Xt dgemm": (
        "Xt",
        "raw cuBLASXt on pinned memory with tiles of {tile}, the fastest size tried",
        "its defaults on memory from malloc",
    ),
}


@dataclass
class Work:
    """One line of the table: a row for each type, and one for each rival."""

    types: dict[str, Row] = field(default_factory=dict)
    rivals: dict[str, Row] = field(default_factory=dict)

    @property
    def lead(self) -> Row:
        """The row whose times are shown: float, where there is one."""
        return next(iter(self.types.values()))


def rows_in(text: str) -> list[Row]:
    """Other lines are passed over, because cuBLAS prints its complaints to stdout."""
    return [json.loads(line) for line in text.splitlines() if line.startswith("{")]


def read(path: Path) -> list[Work]:
    works: dict[tuple[str, str, int], Work] = {}
    for row in rows_in(path.read_text()):
        work = works.setdefault((row["call"], row["variant"], row["n"]), Work())
        if "rival" in row:
            work.rivals[str(row.get("way", row["rival"]))] = row
        else:
            work.types[row["type"]] = row
    return list(works.values())


def label(row: Row) -> str:
    pattern = LABELS.get(row["call"], "{call}, 2{power} elements")
    power = str(row["n"].bit_length() - 1).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    words = pattern.format(**row, power=power, mib=row["n"] // MIB)
    return words.removesuffix(", first call")


def duration(seconds: float) -> str:
    value, unit = (seconds * 1e3, "ms") if seconds >= 1e-3 else (seconds * 1e6, "µs")
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"


def ratio(row: Row) -> float:
    return float(row["cublas"] / row["tgblas"])


def share(row: Row) -> float:
    return float(row["bytes"] / row["tgblas"] / row["limit"])


def ratio_bar(row: Row) -> float:
    return (
        GEMM_RATIOS.get(row["n"], 0)
        if row["call"] == "batched gemm"
        else RATIOS.get(row["call"], 0)
    )


def judged(bar: str, met: bool) -> str:
    return bar if met else f"**{bar} missed**"


def verdict(work: Work) -> str:
    row = work.lead
    if wrong := [name for name, each in work.types.items() if not each["correct"]]:
        return f"**WRONG: {', '.join(wrong)}**"
    bars = {}
    if least_ratio := ratio_bar(row):
        bars[f"{least_ratio}×"] = ratio(row) >= least_ratio
    if least_share := SHARES.get(row["call"]):
        bars[f"{least_share:.0%}"] = min(map(share, work.types.values())) >= least_share
    if row["call"] in ("upload", "download"):
        bars[f"{MOST_PINNED // MIB} MiB pinned"] = row["pinned"] <= MOST_PINNED
    if row["call"] == "split gemm":
        bars["sgemm's error"] = row["error"] <= row["cublas_error"]
    return ", ".join(judged(bar, met) for bar, met in bars.items())


def markdown(heads: list[str], lines: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [heads, ["---"] * len(heads), *lines])


def speed_table(works: list[Work]) -> str:
    rivals = sorted({name for work in works for name in work.rivals})

    def rival_cell(row: Row | None) -> str:
        return "" if not row else duration(row["seconds"]) if row["correct"] else "**WRONG**"

    def share_cell(row: Row | None) -> str:
        return f"{share(row):.0%}" if row else "–"

    def cells(work: Work) -> list[str]:
        row = work.lead
        return [
            label(row),
            duration(row["tgblas"]),
            duration(row["cublas"]),
            *(rival_cell(work.rivals.get(name)) for name in rivals),
            f"{ratio(row):.2f}×",
            " ".join(share_cell(work.types.get(name)) for name in TYPES) if row["limit"] else "",
            verdict(work),
        ]

    heads = ["Work", "tgblas", "cuBLAS or CUDA", *rivals, "Ratio", "Of the limit: S D C Z", "Bar"]
    return markdown(heads, [cells(work) for work in works])


def baseline_notes(works: list[Work]) -> list[str]:
    lines = []
    for row in (work.lead for work in works if work.lead["call"] in BASELINES):
        name, expert, naive = BASELINES[row["call"]]
        lines.append(f"{name} is set against {expert.format(**row)}.")
        if row["naive"]:
            lines.append(
                f"The naive way, {naive}, takes {duration(row['naive'])}: "
                f"{row['naive'] / row['tgblas']:.1f} times as long as tgblas."
            )
    return lines


def notes(works: list[Work]) -> str:
    rows = [row for work in works for row in work.types.values()]
    lines = ["Times and ratios are for float, unless the work names another type."]
    if limits := [row["limit"] / 1e9 for row in rows if row["limit"]]:
        lines.append(
            f"The limit, a copy on the device, moved {min(limits):.0f} to {max(limits):.0f} GB/s."
        )
    if pinned := [row["pinned"] for row in rows if row["call"] in ("upload", "download")]:
        lines.append(f"The transfers asked CUDA to pin {max(pinned) / MIB:.0f} MiB in all.")
    if any(work.rivals for work in works):
        lines.append("CuPy and PyTorch multiply full matrices for trmv and syrk, and use no graph.")
    return "\n".join(lines + baseline_notes(works))


def product_table(works: list[Work]) -> str:
    def against_cublas(work: Work) -> list[list[str]]:
        row = work.lead
        name = {"gemm": "cublasGemmEx", "Xt dgemm": "cublasXtDgemm"}
        errors = f"{row['error']:.2e}, {row['cublas_error']:.2e}"
        times = [duration(row["cublas"]), f"{ratio(row):.3f}×"]
        return [[name.get(row["call"], "sgemm"), *times, errors, verdict(work)]]

    def against_pytorch(work: Work) -> list[list[str]]:
        row, lines = work.lead, []
        for way, bar in PYTORCH_RATIOS.items():
            times, outcome = ["", ""], f"**{bar}× not measured**"
            if rival := work.rivals.get(way):
                gain = rival["seconds"] / row["tgblas"]
                times = [duration(rival["seconds"]), f"{gain:.3f}×"]
                outcome = (
                    judged(f"{bar}×", gain >= bar) if rival["correct"] else "**WRONG: PyTorch**"
                )
            lines.append(
                [f"PyTorch, {way}", *times, f"{row['error']:.2e}", verdict(work) or outcome]
            )
        return lines

    lines = [
        [label(work.lead), duration(work.lead["tgblas"]), *cells]
        for work in works
        for cells in (against_pytorch if work.lead["call"] == "linear" else against_cublas)(work)
    ]
    heads = ["Product", "tgblas", "Against", "Its time", "Ratio", "Errors: ours, its", "Bar"]
    return markdown(heads, lines)


def product_notes(works: list[Work]) -> str:
    rows = {work.lead["call"]: work.lead for work in works}
    lines = ["Errors are relative, in the Frobenius norm, against double on a grid of entries."]
    if "split gemm" in rows:
        lines.append("For split and TF32 they cover every entry, and scratch is limited to 1 GiB.")
    if "linear" in rows:
        lines.append(
            "PyTorch runs in another process, so it takes no turns with linear. Each side rests "
            "{rest} s, then runs for {duration} s in turns of {calls} calls; its time is the "
            "median turn's, by the wall clock.".format(**rows["linear"]["solo"])
        )
    if "Xt dgemm" in rows:
        lines.append("Xt runs on one GPU.")
    return "\n".join(lines + baseline_notes(works))


def first_call_table(rows: list[Row]) -> str:
    lines = [
        [
            label(row),
            duration(row["tgblas"]) if row["correct"] else "**WRONG**",
            duration(row["cublas"]),
        ]
        for row in rows
    ]
    return markdown(["First call, in this order", "tgblas", "cuBLAS"], lines)


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    everything = read(folder / "rows.jsonl")
    firsts = [work.lead for work in everything if work.lead["variant"] == "first call"]
    works = [work for work in everything if work.lead["variant"] != "first call"]
    products = [work for work in works if "error" in work.lead]
    others = [work for work in works if "error" not in work.lead]

    sections = [speed_table(others), notes(others)] if others else []
    sections += [product_table(products), product_notes(products)] if products else []
    sections += [first_call_table(firsts)] if firsts else []
    table = "\n\n".join(sections) + "\n"
    (folder / "table.md").write_text(table, encoding="utf-8")
    print(table)

    rows = [row for work in everything for row in (*work.types.values(), *work.rivals.values())]
    return int(not rows or not all(row["correct"] for row in rows))


if __name__ == "__main__":
    sys.exit(main())
