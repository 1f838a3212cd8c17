"""A bar chart of speed-ups, as SVG. It brings its own background, so it reads on any page."""

import math
from html import escape

WIDTH, LEFT, RIGHT, TOP, STEP, BAR = 820, 310, 750, 62, 24, 14
INK, PAPER, BLUE = "#1f2328", "#ffffff", "#0969da"


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def draw(title: str, subtitle: str, ratios: list[tuple[str, float]]) -> str:
    """Bars start at 1, on a logarithmic axis; a slower call's bar points left."""
    low = math.log2(min(1, *(ratio for _, ratio in ratios)))
    high = math.log2(max(2, *(ratio for _, ratio in ratios)))
    bottom = TOP + STEP * len(ratios)

    def place(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - low) / (high - low)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 32}" '
        f'viewBox="0 0 {WIDTH} {bottom + 32}" role="img" font-family="Helvetica, Arial, '
        f'sans-serif" font-size="14" fill="{INK}">',
        f"<title>{escape(title)}</title>",
        f'<rect width="100%" height="100%" rx="6" fill="{PAPER}"/>',
        text(12, 24, title, style=' font-size="17" font-weight="bold"'),
        text(12, 44, subtitle),
    ]
    for tick in (0.1, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000):
        if low <= math.log2(tick) <= high:
            x, opacity = place(tick), 1 if tick == 1 else 0.15
            parts.append(
                f'<path d="M{x:.1f} {TOP}V{bottom}" stroke="{INK}" stroke-opacity="{opacity}"/>'
            )
            parts.append(text(x, bottom + 18, f"{tick}×", "middle"))
    for i, (label, ratio) in enumerate(ratios):
        y = TOP + STEP * i + (STEP - BAR) // 2
        start, end = sorted((place(1), place(ratio)))
        figure = f"{ratio:.{2 if ratio < 10 else 1 if ratio < 100 else 0}f}×"
        parts += [
            text(LEFT - 10, y + 12, label, "end"),
            f'<rect x="{start:.1f}" y="{y}" width="{end - start:.1f}" height="{BAR}" '
            f'fill="{BLUE}"/>',
            # Keeps the grid lines out of the figure.
            f'<rect x="{end + 3:.1f}" y="{y - 2}" width="54" height="{BAR + 4}" fill="{PAPER}"/>',
            text(end + 6, y + 12, figure, style=' font-weight="bold"'),
        ]
    return "\n".join([*parts, "</svg>\n"])
