"""Fails if a link in the README or the manual leads to a file or a heading that does not exist."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LINK = re.compile(r"\[([^\]]*)\]\(([^)\s]+)\)")


def prose_of(page: Path) -> str:
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", LINK.sub(r"\1", heading).lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    for _, link in LINK.findall(re.sub(r"`[^`\n]*`", "", prose_of(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if "://" not in link and (not target.exists() or (anchor and anchor not in anchors_of(target))):
            yield f"{page.relative_to(ROOT)}: {link} leads nowhere"


if __name__ == "__main__":
    problems = [problem for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")] for problem in broken_links(page)]
    sys.exit("\n".join(problems) or 0)
