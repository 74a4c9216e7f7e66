"""Putting a measured table in its place in the docs."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def publish(page: str, name: str, text: str) -> None:
    """Replace what stands between `<!-- name -->` and `<!-- /name -->`."""
    path = DOCS / page
    marked = re.compile(f"(<!-- {name} -->).*?(<!-- /{name} -->)", re.DOTALL)
    path.write_text(marked.sub(lambda found: f"{found[1]}\n{text}\n{found[2]}", path.read_text()))


def with_published(page: str, name: str, rows: list[list[str]], order: list[str]) -> list[list[str]]:
    """These rows, and those already on the page that they do not replace. A row's first cell names it."""
    section = (DOCS / page).read_text().partition(f"<!-- {name} -->")[2].partition(f"<!-- /{name} -->")[0]
    earlier = [line[2:-2].split(" | ") for line in section.splitlines() if line.startswith("| ")]
    by_name = {row[0]: row for row in [*earlier, *rows]}
    return [by_name[each] for each in order if each in by_name]
