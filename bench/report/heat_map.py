"""Draws the rows of the roofline and solvers groups as a heat map. Each cell is the worst of its
types and layouts. The picture has a background of its own, so that it can be read on any page."""

from dataclasses import dataclass
from html import escape
from statistics import median

from .rows import Row

INK, PAPER = "#1f2328", "#ffffff"
LEFT, TOP, MARGIN, CELL_WIDTH, CELL_HEIGHT, MIN_WIDTH = 190, 72, 12, 50, 21, 700

# From 0 to 100% of the roofline. Lightness rises throughout, so hue is not needed to read it.
SCALE = ((103, 0, 31), (190, 50, 45), (240, 140, 80), (250, 215, 140), (225, 243, 215))

# Family -> its heading, which says what the columns are.
HEADINGS = {
    "batch": "Batches, n =",
    "variant": "Variants, n =",
    "solver": "Solvers, n =",
    "tall": "Tall A, columns =",
    "band": "Banded, diagonals =",
}
REAL_NAMES = {"hemv": "symv", "gerc": "ger", "her": "syr", "her2": "syr2", "hemm": "symm"}
REAL_NAMES |= {"herk": "syrk", "her2k": "syr2k", "dotc": "dot"}
LABELS = {name: f"{real}, {name}" for name, real in REAL_NAMES.items()} | {
    "gemm-oblong": "gemm, rectangular",
    "gemm-shared": "gemm, shared A",
    "axpy-shared": "axpy, shared x",
    "gemm-scalars": "gemm, an α for each",
    "axpy-scalars": "axpy, an α for each",
    "lu": "LU",
    "cholesky": "Cholesky",
    "lstsq": "lstsq, n×n",
    "lstsq-tall": "lstsq, 2n×n",
    "tall-Ax": "A x",
    "tall-AHx": "Aᴴ x",
    "tall-AW": "A W",
    "tall-AHB": "Aᴴ B",
    "tall-AHA": "Aᴴ A",
    "band-gemv": "gemv",
    "band-hemv": "symv, hemv",
}


@dataclass(frozen=True)
class Point:
    family: str
    operation: str
    n: int
    share: float
    correct: bool


def points_of(rows: list[Row]) -> list[Point]:
    """The rows may come from several runs; the last row for a point stands."""
    return [
        Point(
            r["family"], r["operation"], r["n"], r["roofline_seconds"] / r["seconds"], r["correct"]
        )
        for r in {row["name"]: row for row in rows}.values()
    ]


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def colour(share: float) -> str:
    position = min(share, 1) * (len(SCALE) - 1)
    step = min(int(position), len(SCALE) - 2)
    mixed = (round(a + (b - a) * (position - step)) for a, b in zip(SCALE[step], SCALE[step + 1]))
    return "#" + "".join(f"{channel:02x}" for channel in mixed)


def cell(x: int, y: int, points: list[Point]) -> list[str]:
    """The percentage is rounded down."""
    worst = min(points, key=lambda point: (point.correct, point.share))
    share = worst.share if worst.correct else 0
    figure = str(int(100 * share)) if share >= 0.01 else "<1"
    style = f' fill="{PAPER if share < 0.35 else INK}"'
    if not worst.correct:
        figure = "wrong"
        style += ' font-weight="bold"'
    return [
        f'<rect x="{x}" y="{y}" width="{CELL_WIDTH - 1}" height="{CELL_HEIGHT - 1}" '
        f'fill="{colour(share)}"/>',
        text(x + CELL_WIDTH / 2, y + 15, figure, "middle", style),
    ]


def draw(rows: list[Row]) -> str:
    points = points_of(rows)
    parts: list[str] = []
    y, width = TOP, MIN_WIDTH
    for family, heading in HEADINGS.items():
        members = [point for point in points if point.family == family]
        if not members:
            continue
        sizes = sorted({point.n for point in members})
        columns = {n: LEFT + CELL_WIDTH * i for i, n in enumerate(sizes)}
        width = max(width, LEFT + CELL_WIDTH * len(sizes) + MARGIN)
        parts.append(text(LEFT - 10, y + 15, heading, "end", ' font-weight="bold"'))
        for n, x in columns.items():
            parts.append(text(x + CELL_WIDTH / 2, y + 15, str(n), "middle", ' font-weight="bold"'))
        for operation in dict.fromkeys(point.operation for point in members):
            y += CELL_HEIGHT
            parts.append(
                text(LEFT - 10, y + 15, LABELS.get(operation, operation.replace("-", ", ")), "end")
            )
            for n, x in columns.items():
                if here := [
                    point for point in members if (point.operation, point.n) == (operation, n)
                ]:
                    parts += cell(x, y, here)
        y += CELL_HEIGHT + MARGIN

    title = "Per cent of the roofline, in the worst type and layout"
    subtitle = f"The median of all {len(points)} points is {median(p.share for p in points):.0%}."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{y}" '
            f'viewBox="0 0 {width} {y}" role="img" font-family="Helvetica, Arial, sans-serif" '
            f'font-size="13" fill="{INK}">',
            f"<title>{title}</title>",
            f'<rect width="100%" height="100%" rx="6" fill="{PAPER}"/>',
            text(MARGIN, 26, title, style=' font-size="17" font-weight="bold"'),
            text(MARGIN, 48, subtitle),
            *parts,
            "</svg>\n",
        ]
    )
