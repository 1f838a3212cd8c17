"""Each relative link in the manual leads to a file, and to a heading if it names one."""

import re
import sys
from pathlib import Path

from manual import pages, place, verdict

FENCED = r"```.*?```"
# The first two alternatives consume code, in which a[i](x) is no link.
LINK = re.compile(FENCED + r'|`[^`\n]*`|(?:\]\(|(?:src|href)=")(?!\w+:)([^\s)"]+)', re.S)


def anchors(page: Path) -> set[str]:
    prose = re.sub(FENCED, "", page.read_text(encoding="utf-8"), flags=re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page: Path, link: str) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


def main() -> int:
    links = [
        (page, link)
        for page in pages()
        for link in LINK.finditer(page.read_text(encoding="utf-8"))
        if link[1]
    ]
    faults = [
        f"{place(page, link.start())}: {link[1]} leads nowhere"
        for page, link in links
        if not resolves(page, link[1])
    ]
    return verdict(faults, len(links), "links")


if __name__ == "__main__":
    sys.exit(main())
