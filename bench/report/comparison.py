"""Summarises the rows that bench/compare collects. It uses three fields that compare adds:
side    old or new
run     the same for the two processes of a pair
repeat  whether the pair ran only because of figures over the threshold
"""

from dataclasses import dataclass
from functools import cached_property
from statistics import median

from .rows import Row, duration, grouped

SIDES = ("old", "new")
THRESHOLD = 1.05  # the ratio of times above which a figure is repeated, and then listed

Pair = tuple[Row, Row]  # old, new


@dataclass
class Figure:
    group: str
    name: str
    first: list[Pair]  # from the runs of the whole group
    repeats: list[Pair]  # from the runs of only those figures that were over the threshold

    @cached_property
    def is_normalised(self) -> bool:
        """Whether to divide each time by its baseline's in the same process. That cancels only the
        noise which the two share: where both are bound by launches, or do much the same work."""
        rows = [row for pair in self.first for row in pair]
        seconds = median(row["seconds"] for row in rows)
        baseline = median(row.get("baseline_seconds", 0) for row in rows)
        return self.group != "first-call" and 0 < baseline < max(100e-6, 1.5 * seconds)

    def ratio(self, pairs: list[Pair], raw: bool = False) -> float:
        """The new side's median over the old side's."""
        normalised = not raw and self.is_normalised
        old, new = (
            median(row["seconds"] / (row["baseline_seconds"] if normalised else 1) for row in side)
            for side in zip(*pairs)
        )
        return float(new / old)

    def is_worse(self) -> bool:
        """The repeats decide alone, since the first runs were chosen for being high."""
        return self.ratio(self.repeats or self.first) > THRESHOLD

    def line(self) -> str:
        repeated = f"{self.ratio(self.repeats):.3f} ({len(self.repeats)})" if self.repeats else ""
        sides = zip(*(self.repeats or self.first))
        times = "".join(f"{duration(median(row['seconds'] for row in side)):>9}" for side in sides)
        return (
            f"{self.ratio(self.first):7.3f}{'*' if self.is_normalised else ' '} "
            f"{self.ratio(self.first, raw=True):6.3f} {repeated:>10}{times}  "
            f"{self.group}: {self.name}"
        )


def figures_of(rows: list[Row]) -> list[Figure]:
    """A row counts only if the other side of its pair has the same figure."""
    figures = []
    for same in grouped(rows, lambda row: f"{row['group']}: {row['name']}").values():
        runs = ({r["side"]: r for r in run} for run in grouped(same, lambda r: r["run"]).values())
        pairs = [(run["old"], run["new"]) for run in runs if len(run) == len(SIDES)]
        if first := [pair for pair in pairs if not pair[0]["repeat"]]:
            repeats = [pair for pair in pairs if pair[0]["repeat"]]
            figures.append(Figure(same[0]["group"], same[0]["name"], first, repeats))
    return figures


def figure_table(figures: list[Figure]) -> str:
    head = [
        "* each time was divided by its baseline's in the same process; raw is without that",
        "new/old     raw    repeats      old      new",
    ]
    return "\n".join(head + [figure.line() for figure in figures]) + "\n"


def summary(figures: list[Figure]) -> str:
    """The medians leave out the repeats, which would lower only the high figures."""

    def line(name: str, some: list[Figure]) -> str:
        ratios = [figure.ratio(figure.first) for figure in some]
        raw = median(figure.ratio(figure.first, raw=True) for figure in some)
        return (
            f"{name:14}{len(some):8}{median(ratios):8.3f}{raw:8.3f}{min(ratios):8.3f}"
            f"{max(ratios):8.3f}{sum(figure.is_worse() for figure in some):7}"
        )

    if not figures:
        return "No figure was measured on both sides.\n"
    groups = grouped(figures, lambda figure: figure.group)
    lines = ["New time over old", f"{'':14} figures  median     raw   least    most  worse"]
    lines += [line(name, some) for name, some in (groups | {"all": figures}).items()]
    worse = [figure for figure in figures if figure.is_worse()]
    worse.sort(key=lambda figure: figure.ratio(figure.repeats or figure.first), reverse=True)
    unrepeated = sum(not figure.repeats for figure in worse)
    lines += [
        "",
        f"{len(worse)} figures are over {THRESHOLD}; {unrepeated} of them were not repeated.",
    ]
    return "\n".join(lines) + "\n" + (figure_table(worse) if worse else "")
