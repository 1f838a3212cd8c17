#!/usr/bin/env python3
"""Run netlib's BLAS testers through the adapter: each once as it is, and once broken on purpose."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

EXIT_SKIPPED = 77

# cuBLAS has no such routines, so the system's BLAS answers them.
NOT_IN_CUBLAS = re.compile(r"sdsdot|dsdot|[sdcz]gemmtr")
# The checked calls, which the CBLAS testers check, have no packed storage.
NOT_CHECKED = re.compile(r"cblas_[sdcz]([sht]p(mv|sv|r|r2)|gemmtr)")

# Layout, as the adapter's tally names it -> the setting in a CBLAS tester's deck.
LAYOUTS = {"column-major": "0", "row-major": "1"}

LEVEL1_PASS = re.compile(r"Test of subprogram number +\d+ +(\w+)\s+-+ PASS -+")
LEVEL23_PASS = re.compile(r"(\w+) +PASSED THE (?:\S+ +)?COMPUTATIONAL TESTS \( *(\d+) CALLS\)")
TABLE_ROW = re.compile(r" +\d+ ")
TABLE_ROWS_SHOWN = 12


@dataclass(frozen=True)
class Run:
    """What one run left behind. Routines are named as in "sgemv" or "cblas_sgemv"."""

    status: int
    output: str
    calls: dict[str, int]
    faults: dict[str, int]

    def passed(self) -> dict[str, int | None]:
        """The routines that the tester passed, with its own count of calls if it gives one."""
        return {
            **{name.lower(): None for name in LEVEL1_PASS.findall(self.output)},
            **{name.lower(): int(calls) for name, calls in LEVEL23_PASS.findall(self.output)},
        }


def find_tester(name: str) -> Path | None:
    """A folder named by BLAS_TESTERS must hold the tester; Debian's need not exist."""
    if folder := os.environ.get("BLAS_TESTERS"):
        tester = Path(folder, name).resolve()
        if not tester.is_file():
            sys.exit(f"BLAS_TESTERS is set, but there is no {tester}")
        return tester
    return next(Path("/usr/lib").glob(f"*/blas/{name}"), None)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def imported_routines(tester: Path) -> list[str]:
    symbols = output_of("nm", "--dynamic", "--undefined-only", tester)
    return re.findall(r" U (cblas_\w+|[a-z][a-z0-9]*(?=_$))", symbols, re.MULTILINE)


def openblas_of(adapter: Path) -> list[str]:
    """The host back end's OpenBLAS, which must be loaded ahead of the tester's own BLAS."""
    return re.findall(r"libopenblas\S* => (/\S+)", output_of("ldd", adapter))


def with_setting(deck: str, comment: str, value: str) -> str:
    """The deck with a new first value on the line whose comment holds `comment`."""
    text, changes = re.subn(rf"^\w+(?= .*{comment})", value, deck, flags=re.MULTILINE)
    if changes != 1:
        sys.exit(f"the deck has {changes} lines that say '{comment}', not one")
    return text


def read_deck(path: Path) -> str:
    """The stock deck, less the error exits and the routines that no checked call stands for."""
    deck = with_setting(path.read_text(), "TO TEST ERROR EXITS", "F")
    return re.sub(rf"^({NOT_CHECKED.pattern} +)T", r"\1F", deck, flags=re.MULTILINE)


def without_empty_shapes(deck: str) -> str:
    """The deck with N = 3 alone. A tester leaves a routine at its first wrong result, which is
    then that of its first call."""
    return with_setting(with_setting(deck, "NUMBER OF VALUES OF N", "1"), "  VALUES OF N", "3")


def run(tester: Path, deck: str, adapter: Path, layout: str, *, broken: bool) -> Run:
    """Runs the tester, and counts only the calls that reached the adapter in `layout`."""
    with tempfile.TemporaryDirectory() as folder:
        # LD_PRELOAD cannot hold a path with a space, which a build folder may have.
        Path(folder, "build").symlink_to(adapter.parent)
        env = {name: value for name, value in os.environ.items() if name != "ADAPTER_BROKEN"}
        env["LD_PRELOAD"] = " ".join([f"./build/{adapter.name}", *openblas_of(adapter)])
        env["GFORTRAN_UNBUFFERED_ALL"] = "y"  # keeps the report of a run that crashes
        if broken:
            env["ADAPTER_BROKEN"] = "1"
        process = subprocess.run(
            [tester], input=deck, cwd=folder, env=env, capture_output=True, text=True, check=False
        )
        summary = "".join(path.read_text() for path in Path(folder).glob("*.out"))
        tally = Path(folder, "calls.txt")
        rows = [line.split() for line in tally.read_text().splitlines()] if tally.exists() else []
    return Run(
        status=process.returncode,
        output=summary + process.stdout + process.stderr,
        calls={symbol.rstrip("_"): int(n) for symbol, seen, n, _ in rows if seen == layout},
        faults={symbol.rstrip("_"): int(n) for symbol, _, _, n in rows},
    )


def problems(result: Run, routines: list[str]) -> Iterator[str]:
    """Every reason not to accept a run."""
    if result.status != 0:
        yield f"the tester exited with status {result.status}"
    if not routines:
        yield "the tester imports no BLAS routine"
    passed = result.passed()
    for routine in routines:
        calls = result.calls.get(routine, 0)
        if routine not in passed:
            yield f"{routine}: the tester did not pass it"
        if calls == 0:
            yield f"{routine}: no call reached the adapter"
        elif passed.get(routine) not in (None, calls):
            yield f"{routine}: the tester made {passed[routine]} calls, the adapter saw {calls}"
        if result.faults.get(routine):
            yield f"{routine}: the adapter found {result.faults[routine]} faults"


def excerpt(output: str) -> str:
    """The tester's report, with long tables of numbers cut short so that none hides the rest."""
    kept: list[str] = []
    row = 0
    for line in filter(str.strip, output.splitlines()):
        row = row + 1 if TABLE_ROW.match(line) else 0
        if row <= TABLE_ROWS_SHOWN:
            kept.append(line)
        elif row == TABLE_ROWS_SHOWN + 1:
            kept.append("    ...")
    return "\n".join(kept)


def check_layout(tester: Path, deck: str, adapter: Path, layout: str, routines: list[str]) -> int:
    """The exit status for one layout: the routines must pass as they are, and fail when broken."""
    result = run(tester, deck, adapter, layout, broken=False)
    if result.status == EXIT_SKIPPED:
        print("no GPU")
        return EXIT_SKIPPED
    for name in routines:
        print(f"{name:12}", result.calls.get(name, 0))
    if found := list(problems(result, routines)):
        print(excerpt(result.output), *found, sep="\n")
        return 1

    broken = run(tester, without_empty_shapes(deck) if deck else "", adapter, layout, broken=True)
    unnoticed = [name for name in routines if name in broken.passed() or name not in broken.calls]
    if unnoticed or broken.status != 0:
        print(excerpt(broken.output))
        print(f"broken on purpose: exit status {broken.status}, not seen to fail: {unnoticed}")
        return 1

    print(
        f"{tester.name}, {layout}: {len(routines)} routines pass in {sum(result.calls.values())} "
        f"calls; broken, all fail within {sum(broken.calls.values())}"
    )
    return 0


def check_tester(adapter: Path, tester_name: str, deck_name: str = "") -> int:
    """The exit status for one tester, in each layout that it has."""
    tester = find_tester(tester_name)
    if tester is None:
        print(f"no {tester_name}: install libblas-test or set BLAS_TESTERS")
        return EXIT_SKIPPED
    deck = read_deck(tester.with_name(deck_name)) if deck_name else ""
    imported = imported_routines(tester)
    left_out = [n for n in imported if NOT_IN_CUBLAS.fullmatch(n) or NOT_CHECKED.fullmatch(n)]
    routines = [name for name in imported if name not in left_out]
    if left_out:
        print("left out:", *left_out)

    if not any(name.startswith("cblas_") for name in imported):
        return check_layout(tester, deck, adapter, "column-major", routines)
    # One layout at a time: some CBLAS testers do not say which layout a verdict is for.
    for layout, setting in LAYOUTS.items():
        its_deck = with_setting(deck, "TO TEST ROW-MAJOR", setting)
        if status := check_layout(tester, its_deck, adapter, layout, routines):
            return status
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--run",
        action="append",
        nargs="+",
        required=True,
        metavar="WORD",
        help="the adapter built for a tester's type, the tester (such as xblat2s), and its input "
        "file if it has one (such as sblat2.in); may be repeated",
    )
    statuses = {
        check_tester(Path(adapter).resolve(), *names) for adapter, *names in parser.parse_args().run
    }
    return 1 if statuses - {0, EXIT_SKIPPED} else max(statuses)


if __name__ == "__main__":
    sys.exit(main())
