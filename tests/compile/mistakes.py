"""mistakes.py [--controls] TABLE... -- FAMILY COMPILER...

Checks that wrong calls stop at a sentence.
FAMILY is gcc, clang or nvcc, and COMPILER's -std says whether the calls are C or C++. With
--controls, only the right calls are compiled. A line of a table is one of:

    # a comment
    NAME = text            From here on, the word NAME stands for the text.
    blas_f([a | b | c])    blas_f(a) compiles without a warning. The first error in blas_f(b), and
                           in blas_f(c), is a static assertion that starts with "blas_f: ".
    ! blas_f([a | b])      The same, but any error will do.
    "words" f([a | b])     The same, but the first error must have these words.

Where a checked call is wrongly given &A, its sentence must also say to pass A.

In C++ the calls that make a view of a pointer have their sentence in the first error's notes,
except under nvcc, whose notes name tgblas_wrong_type.

A line may hold several choices; one is made wrong at a time. operands.h declares the variables.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CHOICE = re.compile(r"\[((?:[^][|]|\[\])*\|(?:[^][]|\[\])*)\]")
MARK = re.compile(r'^(?:!|"(.*?)") ')
# As gcc, clang or nvcc writes it. In a constant expression, gcc names the call's line first.
ERROR = re.compile(
    r"^calls[:(](\d+)(?::\d+|\)): +(?:error(?: #[\w-]+)?:|in 'constexpr' expansion of) ",
    re.MULTILINE,
)
WARNINGS = ["-pedantic-errors", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]
STRICT = {
    "gcc": WARNINGS,
    "clang": WARNINGS,
    # What nvcc hands to the host compiler has line markers, which are not ISO.
    "nvcc": ["-Werror=all-warnings", "-Xcompiler=" + ",".join(WARNINGS[1:])],
}
# Write no code, and report every error, briefly, at the line of the call.
REPORTING = {
    "gcc": ["-fsyntax-only", "-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret"],
    "clang": ["-fsyntax-only", "-ferror-limit=0", "-fno-caret-diagnostics"],
    "nvcc": ["-c", "-Xcudafe=--error_limit=100000"],
}
CHECKED = re.compile(r"blas_(vec_|mat_|(put|get)(_async)?\(|print)")
VIEW_MAKERS = {"blas_vector", "blas_col_major", "blas_row_major"}


@dataclass
class Compiler:
    family: str
    command: list[str]

    @property
    def is_cxx(self) -> bool:
        return any(word.startswith("-std=c++") for word in self.command)

    def compile(self, calls: list[str], flags: list[str]) -> subprocess.CompletedProcess[str]:
        """Puts call number n on line n, in a function of its own."""
        operands = Path(__file__).resolve().with_name("operands.h")
        lines = [f'#include "{operands}"', '#line 1 "calls"']
        lines += [f"void case_{n}(void) {{ {call}; }}" for n, call in enumerate(calls, 1)]
        suffix = "cu" if self.family == "nvcc" else "cpp" if self.is_cxx else "c"
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, f"calls.{suffix}")
            source.write_text("\n".join(lines) + "\n")
            command = ["env", "LC_ALL=C", *self.command, *REPORTING[self.family], *flags]
            command += [str(source), "-o", str(source.with_suffix(".o"))]
            return subprocess.run(command, capture_output=True, text=True)


@dataclass
class Mistake:
    call: str
    error: str  # a pattern that its first error matches
    alone: bool  # it needs a file of its own


def rows(table: Path) -> Iterator[str]:
    words: dict[str, str] = {}
    for line in table.read_text().splitlines():
        if definition := re.fullmatch(r"(\w+) += (.*)", line):
            words[definition[1]] = definition[2]
        elif line and not line.startswith("#"):
            yield re.sub(r"\w+", lambda word: words.get(word[0], word[0]), line)


def control(row: str) -> str:
    return CHOICE.sub(lambda choice: choice[1].split("|")[0].strip(), MARK.sub("", row))


def mistakes(row: str, compiler: Compiler) -> Iterator[Mistake]:
    name = control(row).partition("(")[0]
    words = (mark := MARK.match(row)) and mark[1]
    if mark:
        error = re.escape(words or "")
    elif compiler.is_cxx and name in VIEW_MAKERS:
        error = "tgblas_wrong_type" if compiler.family == "nvcc" else rf'"{name}: \w'
    else:
        error = rf"\A.*static.assert.*(\"|: ){name}: \w"
    for choice in CHOICE.finditer(row):
        for wrong in choice[1].split("|")[1:]:
            call = control(row[: choice.start()] + wrong.strip() + row[choice.end() :])
            advice = r".*pass A, not &A" if "&array" in wrong and CHECKED.match(row) else ""
            # A stray comma can spill an error into the next line, and a template fails only once.
            yield Mistake(call, error + advice, "{" in call or bool(words and compiler.is_cxx))


def first_errors(report: str) -> dict[int, str]:
    """The first error on each line, with its notes."""
    parts = ERROR.split(report)
    return dict(reversed(list(zip(map(int, parts[1::2]), parts[2::2]))))


def faults(compiler: Compiler, batch: list[Mistake]) -> Iterator[str]:
    report = compiler.compile([mistake.call for mistake in batch], []).stderr
    first = first_errors(report)
    if batch[0].alone and (anywhere := re.search(r"error: (.*)", report)):
        first = {1: anywhere[1]}  # a template's error is in the header
    for n, mistake in enumerate(batch, 1):
        error = first.get(n)
        if error is None:
            yield f"{mistake.call} compiles"
        elif not re.search(mistake.error, error):
            yield f"{mistake.call} stops at: {error.splitlines()[0]}"


def controls_compile(compiler: Compiler, controls: list[str]) -> bool:
    compiled = compiler.compile(controls, STRICT[compiler.family])
    print(compiled.stderr, end="")
    for n in sorted(first_errors(compiled.stderr)):
        print(f"the control on line {n} does not compile: {controls[n - 1]}")
    return bool(controls) and compiled.returncode == 0


def mistakes_stop(compiler: Compiler, wrong: list[Mistake]) -> bool:
    together = [mistake for mistake in wrong if not mistake.alone]
    batches = [together, *([mistake] for mistake in wrong if mistake.alone)]
    found = [fault for batch in batches if batch for fault in faults(compiler, batch)]
    print(*found, f"{len(wrong)} mistakes, {len(found)} faults", sep="\n")
    return bool(wrong) and not found


def main() -> int:
    end = sys.argv.index("--")
    words = sys.argv[1:end]
    compiler = Compiler(sys.argv[end + 1], sys.argv[end + 2 :])
    table = [row for word in words if word != "--controls" for row in rows(Path(word))]

    if not controls_compile(compiler, [control(row) for row in table]):
        return 1
    if "--controls" in words:
        return 0
    wrong = [mistake for row in table for mistake in mistakes(row, compiler)]
    return 0 if mistakes_stop(compiler, wrong) else 1


if __name__ == "__main__":
    sys.exit(main())
