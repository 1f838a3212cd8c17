"""What the tests of the manual share."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def pages() -> list[Path]:
    return [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def place(page: Path, offset: int) -> str:
    line = page.read_text(encoding="utf-8").count("\n", 0, offset) + 1
    return f"{page.relative_to(ROOT)}:{line}"


def verdict(faults: list[str], checked: int, things: str) -> int:
    """Prints the faults and returns an exit status. Finding nothing to check is a failure."""
    print(*faults, f"{checked} {things}, {len(faults)} faults", sep="\n")
    return 1 if faults or not checked else 0
