"""The reference has every public name, with its arguments, and no page has a name that is gone."""

import re
import sys

from manual import ROOT, pages, place, verdict

NAME = re.compile(r"\b(?:blas|BLAS)_\w*[A-Za-z0-9]\b")
SWITCHES = {"TGBLAS_HOST", "TGBLAS_BACKEND", "TGBLAS_EXTERN", "TGBLAS_IMPLEMENTATION"}
SWITCHES |= {f"TGBLAS_VERSION_{part}" for part in ("MAJOR", "MINOR", "PATCH")}
ENVIRONMENT = {"BLAS_TESTERS", "TGBLAS_BUILD", "TGBLAS_OPTIONS", "TGBLAS_SOLVER", "TGBLAS_TYPE"}


def read_code() -> str:
    """All headers, without comments, strings and line continuations."""
    headers = sorted((ROOT / "include").rglob("*.h"))
    text = "\n".join(header.read_text(encoding="utf-8") for header in headers).replace("\\\n", " ")
    return re.sub(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', " ", text, flags=re.S)


def only(pattern: str, code: str) -> str:
    (match,) = re.findall(pattern, code)
    return str(match)


def public_names(code: str) -> set[str]:
    rows = only(r"#define TGBLAS_ELEMENTS\(X, _\)(.*)", code)
    suffixes = re.findall(r"X\(_, \w+, +\w+, +(\w+)", rows)
    pasted = {stem + end for stem in re.findall(r"\b(blas_\w+_)##", code) for end in suffixes}
    return set(NAME.findall(code)) | pasted | SWITCHES


def option_fields(code: str) -> set[str]:
    body = only(r"\{([^{}]*)\} blas_options;", code)
    return {"." + field for field in re.findall(r"(\w+)(?: TGBLAS_\w+)?;", body)}


def signatures(code: str) -> set[str]:
    """`name(a, b)` for each public macro that has a fixed number of arguments."""
    macros = re.findall(r"#define (blas_\w+\([\w\s,]*\))", code)
    return {" ".join(macro.split()) for macro in macros}


def documented(reference: str) -> set[str]:
    """The code spans, the names in them, and `name(a, b)` for each row | `name` | `a, b` |."""
    spans = set(re.findall(r"`([^`\n]+)`", reference)) | set(NAME.findall(reference))
    for names, arguments in re.findall(r"^\|([^|]*)\| `([^`]*)` \|", reference, re.M):
        spans |= {f"{name}({arguments})" for name in NAME.findall(names)}
    return spans


def stale_internals(code: str) -> list[str]:
    """The private names and the headers that the pages on the code cite, and include/ lacks."""
    names = set(re.findall(r"\w+", code)) | ENVIRONMENT
    headers = [path.as_posix() for path in (ROOT / "include").rglob("*.h")]
    faults: list[str] = []
    for page in (ROOT / "docs/architecture.md", ROOT / "CONTRIBUTING.md"):
        text = page.read_text(encoding="utf-8")
        for name in re.finditer(r"\b(?:tgblas|TGBLAS)_\w+", text):
            if name[0] not in names and not name[0].endswith("_NAME"):
                faults.append(f"{place(page, name.start())}: include/ has no {name[0]}")
        for file in re.finditer(r"`([\w/]+\.h)`", text):
            if not any(header.endswith("/" + file[1]) for header in headers):
                faults.append(f"{place(page, file.start())}: include/ has no {file[1]}")
    return faults


def main() -> int:
    code = read_code()
    names = public_names(code)
    wanted = names | option_fields(code) | signatures(code)
    found = documented((ROOT / "docs/reference.md").read_text(encoding="utf-8"))
    faults = [f"docs/reference.md lacks {entry}" for entry in sorted(wanted - found)]
    faults += stale_internals(code)
    for page in pages():
        for name in NAME.finditer(page.read_text(encoding="utf-8")):
            if name[0] not in names | ENVIRONMENT:
                faults.append(f"{place(page, name.start())}: include/ has no {name[0]}")
    return verdict(faults, len(wanted), "names and signatures")


if __name__ == "__main__":
    sys.exit(main())
