"""The sections of the page. Each is `NAME.html`, with `NAME.py` beside it if it needs Python.

The template sets `title` and `place`, which orders the page. It reads `audit` and `view`, and is left out
when it writes nothing. It passes every list that a study can make long through `most`, which says what was
cut. The module may have `draw(view)`, which yields the template's `pictures`, and `context(view)`, which
returns more names for it to read.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from unfooled.discovery import modules_with
from unfooled.paper.omissions import Omissions
from unfooled.report.chart import Picture, plain_style
from unfooled.report.view import View


def load_sections(view: View) -> dict[str, dict[str, Any]]:
    """What each template is given, by the section's name."""
    sections: dict[str, dict[str, Any]] = {
        template.stem: {"pictures": []} for template in sorted(Path(__file__).parent.glob("*.html"))
    }
    for module in modules_with(__name__, "context"):
        sections[module.__name__.rpartition(".")[2]] |= module.context(view)
    omissions = Omissions()
    for name, pictures in _drawn(view, omissions):
        sections[name]["pictures"] = pictures
    sections["summary"]["undrawn"] = omissions.notes
    return sections


def _drawn(view: View, omissions: Omissions) -> Iterator[tuple[str, list[Picture]]]:
    """A figure that cannot be drawn must not cost the report."""
    with plain_style():
        for module in modules_with(__name__, "draw"):
            name = module.__name__.rpartition(".")[2]
            with omissions.noting(f"The figures of the section `{name}`"):
                yield name, list(module.draw(view))
