"""Markdown tables of a run's rows, with a section for each group."""

from collections.abc import Callable
from statistics import median

from .rows import SWEEPS, Row, duration, grouped

# The optional fields that a table shows, and how.
DETAILS: dict[str, Callable[[float], str]] = {
    "naive_seconds": lambda x: f"the naive way {duration(x)}",
    "cublas_64_seconds": lambda x: f"cuBLAS's _64 form {duration(x)}",
    "error": lambda x: f"error {x:.2e}",
    "baseline_error": lambda x: f"the baseline's error {x:.2e}",
    "tile": lambda x: f"the baseline's tile {x:.0f}",
    "pinned_bytes": lambda x: f"{x / 2**20:.0f} MiB pinned so far",
}


def markdown(heads: list[str], lines: list[list[str]]) -> str:
    """Leaves out the columns that are empty."""
    kept = [i for i in range(len(heads)) if any(cells[i] for cells in lines)]
    table = [heads, ["---"] * len(heads), *lines]
    return "\n".join(f"| {' | '.join(cells[i] for i in kept)} |" for cells in table)


def baseline_cell(row: Row) -> str:
    if "baseline_seconds" not in row:
        return str(row.get("note", ""))
    return f"{duration(row['baseline_seconds'])}, {row['baseline_seconds'] / row['seconds']:.3f}×"


def list_table(rows: list[Row]) -> str:
    """A line for each figure, and a column for each baseline."""
    baselines = list(dict.fromkeys(row["baseline"] for row in rows if "baseline" in row))
    lines = []
    for name, same in grouped(rows, lambda row: row["name"]).items():
        row, cells = same[0], {r["baseline"]: baseline_cell(r) for r in same if "baseline" in r}
        share = row.get("roofline_seconds", 0) / row["seconds"]
        lines.append(
            [
                name if all(r["correct"] for r in same) else f"{name} **WRONG**",
                duration(row["seconds"]),
                *(cells.get(baseline, "") for baseline in baselines),
                f"{share:.0%}" if share else "",
                ", ".join(show(row[key]) for key, show in DETAILS.items() if key in row),
            ]
        )
    return markdown(["Figure", "tgblas", *baselines, "Of the roofline", "Details"], lines)


def sweep_table(title: str, rows: list[Row], field: str) -> str:
    """The extremes for each operation, then every point. `field` is the time to compare with."""

    def ratio(row: Row) -> float:
        return float(row[field] / row["seconds"])

    def show(x: float) -> str:
        return f"{100 * x:.3g}%" if field == "roofline_seconds" else f"{x:.{2 if x < 10 else 0}f}×"

    def extremes(name: str, some: list[Row]) -> list[str]:
        worst, best = (
            f"{show(ratio(r))}: {r['name']}" for r in (min(some, key=ratio), max(some, key=ratio))
        )
        return [name, str(len(some)), worst, show(median(map(ratio, some))), best]

    def point(row: Row) -> str:
        return f"{row['name'].split()[-1]}:{show(ratio(row))}{'' if row['correct'] else ' WRONG'}"

    operations = grouped(rows, lambda row: row["operation"])
    lines = [extremes(name, some) for name, some in (operations | {"all": rows}).items()]
    series = grouped(rows, lambda row: row["name"].rpartition(" ")[0])
    width = max(map(len, series))
    grid = "\n".join(
        f"{name:{width}}  {' '.join(map(point, some))}" for name, some in series.items()
    )
    table = markdown(["Operation", "Points", "Worst", "Median", "Best"], lines)
    return f"### {title}\n\n{table}\n\n```text\n{grid}\n```"


def sweep_tables(rows: list[Row]) -> list[str]:
    tables = []
    if measured := [row for row in rows if "roofline_seconds" in row]:
        tables.append(sweep_table("Share of the roofline", measured, "roofline_seconds"))
    compared = (row for row in rows if "baseline_seconds" in row)
    for baseline, some in grouped(compared, lambda row: row["baseline"]).items():
        tables.append(sweep_table(f"Against {baseline}", some, "baseline_seconds"))
    return tables + [f"{r['name']}, {r['baseline']}: {r['note']}" for r in rows if "note" in r]


def footnotes(rows: list[Row]) -> list[str]:
    notes = []
    if rates := [row["bandwidth"] / 1e9 for row in rows if "bandwidth" in row]:
        notes.append(f"A copy on the device moved {min(rates):.0f} to {max(rates):.0f} GB/s.")
    if gemm := {row["type"]: row["gemm_rate"] for row in rows if "gemm_rate" in row}:
        by_type = ", ".join(f"{rate:.3g} ({letter})" for letter, rate in gemm.items())
        notes.append(f"A large gemm did {by_type} multiplications a second.")
    alone = [(row["first_call_alone"], row["name"]) for row in rows if "first_call_alone" in row]
    if slowest := [f"{name}, {duration(seconds)}" for seconds, name in sorted(alone, reverse=True)]:
        notes.append(f"The slowest first calls: {'; '.join(slowest[:12])}.")
    return notes


def tables(rows: list[Row]) -> str:
    sections = ["A ratio is the baseline's time over tgblas's, so above 1 tgblas is faster."]
    for group, some in grouped(rows, lambda row: row["group"]).items():
        body = sweep_tables(some) if group in SWEEPS else [list_table(some)]
        sections += [f"## {group}", *body, *footnotes(some)]
    return "\n\n".join(sections) + "\n"
