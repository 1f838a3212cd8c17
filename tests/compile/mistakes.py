"""mistakes.py TABLE FAMILY COMPILER... checks that wrong calls stop at a sentence.

FAMILY is gcc or clang. A line of the table is one of:

    # a comment
    NAME = text            From here on, the word NAME stands for the text.
    blas_f([a | b | c])    blas_f(a) compiles without a warning. The first error in blas_f(b), and
                           in blas_f(c), is a static assertion that starts with "blas_f: ".
    ! blas_f([a | b])      The same, but any error will do.

A line may hold several choices; one is made wrong at a time. operands.h declares the variables.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CHOICE = re.compile(r"\[((?:[^][|]|\[\])*\|(?:[^][]|\[\])*)\]")
ERROR = re.compile(r"^<stdin>:(\d+):\d+: error: (.*)$", re.MULTILINE)
STRICT = ["-pedantic-errors", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]
# Report every error, briefly, at the line of the call.
REPORTING = {
    "gcc": ["-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret"],
    "clang": ["-ferror-limit=0", "-fno-caret-diagnostics"],
}


@dataclass
class Mistake:
    call: str
    error: str  # a pattern that its first error matches


def rows(table: Path) -> Iterator[str]:
    words: dict[str, str] = {}
    for line in table.read_text().splitlines():
        if definition := re.fullmatch(r"(\w+) += (.*)", line):
            words[definition[1]] = definition[2]
        elif line and not line.startswith("#"):
            yield re.sub(r"\w+", lambda word: words.get(word[0], word[0]), line)


def control(row: str) -> str:
    return CHOICE.sub(lambda choice: choice[1].split("|")[0].strip(), row).removeprefix("! ")


def mistakes(row: str) -> Iterator[Mistake]:
    name = control(row).partition("(")[0]
    error = "" if row.startswith("!") else rf"static.assert.*(\"|': ){name}: \w"
    for choice in CHOICE.finditer(row):
        for wrong in choice[1].split("|")[1:]:
            yield Mistake(
                control(row[: choice.start()] + wrong.strip() + row[choice.end() :]), error
            )


def compile_calls(compiler: list[str], calls: list[str]) -> subprocess.CompletedProcess[str]:
    """Puts call number n on line n, in a function of its own."""
    source = "".join(f"void case_{n}(void) {{ {call}; }}\n" for n, call in enumerate(calls, 1))
    operands = Path(__file__).with_name("operands.h")
    command = ["env", "LC_ALL=C", *compiler, "-fsyntax-only", "-include", str(operands), "-xc", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True)


def faults(compiler: list[str], batch: list[Mistake]) -> Iterator[str]:
    report = compile_calls(compiler, [mistake.call for mistake in batch]).stderr
    first = dict(reversed(ERROR.findall(report)))
    for n, mistake in enumerate(batch, 1):
        error = first.get(str(n))
        if error is None:
            yield f"{mistake.call} compiles"
        elif not re.search(mistake.error, error):
            yield f"{mistake.call} stops at: {error}"


def main() -> int:
    table = list(rows(Path(sys.argv[1])))
    compiler = [*sys.argv[3:], *REPORTING[sys.argv[2]]]

    controls = [control(row) for row in table]
    compiled = compile_calls([*compiler, *STRICT], controls)
    if compiled.returncode:
        print(compiled.stderr)
        for n in sorted({int(line) for line, _ in ERROR.findall(compiled.stderr)}):
            print(f"the control on line {n} does not compile: {controls[n - 1]}")
        return 1

    # A syntax error can spill into the next line, so a case that accepts any error goes alone.
    wrong = [mistake for row in table for mistake in mistakes(row)]
    batches = [[m for m in wrong if m.error], *([m] for m in wrong if not m.error)]
    found = [fault for batch in batches if batch for fault in faults(compiler, batch)]
    print(*found, f"{len(controls)} controls, {len(wrong)} mistakes, {len(found)} faults", sep="\n")
    return 1 if found or not wrong else 0


if __name__ == "__main__":
    sys.exit(main())
