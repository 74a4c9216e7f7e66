"""The HTML page: the sections in their frame, cut to fit."""

import base64
import json
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup, escape

from unfooled.claims import describe
from unfooled.report.view import View

MOST_BYTES = 1_900_000
LONGEST_TEXT = 8_000
SHRINKS = (1, 2, 4, 8, 16, 64)
"""Lists and texts are cut by each of these in turn, until the page fits."""
_CODE = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)", re.DOTALL)
_WORDING = (
    "number",
    "score",
    "percent",
    "level",
    "counted",
    "code",
    "names",
    "clipped",
    "estimate",
    "capital",
)
"""The functions of `claims.describe` that templates have as filters."""


class Shown(NamedTuple):
    items: list[Any]
    cut: int


def prose(text: str) -> Markup:
    """Escaped HTML, with what stood between backticks as code."""
    return Markup(_CODE.sub(lambda span: f"<code>{span[2].strip()}</code>", str(escape(text))))


@jinja2.pass_context
def _fitted(context: jinja2.runtime.Context, value: Any) -> Any:
    """Applied to all that a template prints."""
    plain = isinstance(value, str) and not isinstance(value, Markup)
    return describe.clipped(value, LONGEST_TEXT // context["shrink"]) if plain else value


@jinja2.pass_context
def _most(context: jinja2.runtime.Context, items: Iterable[Any], most: int) -> Shown:
    every, room = list(items), max(1, most // context["shrink"])
    return Shown(every[:room], len(every[room:]))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("unfooled", "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_fitted,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters: dict[str, Callable[..., Any]] = {
        "most": _most,
        "prose": jinja2.pass_context(lambda context, words: prose(_fitted(context, words))),
        "json": lambda value: json.dumps(value, ensure_ascii=False),
        "source": lambda svg: Markup(f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"),
        "thousands": "{:,}".format,
    }
    environment.filters |= filters | {name: getattr(describe, name) for name in _WORDING}
    environment.globals |= {
        "absent": describe.ABSENT,
        "digits_of_a_gain": describe.number,
        "digits_of_a_score": describe.score,
    }
    return environment


def _rendered(view: View, sections: dict[str, dict[str, Any]], shrink: int) -> str:
    template = _environment().get_template
    shared = {"audit": view.audit, "view": view, "shrink": shrink}
    shared["parts"] = template("frame/parts.html").make_module(shared)
    written = []
    for name, own in sections.items():
        section = template(f"sections/{name}.html").make_module(shared | own)
        if body := Markup(section).strip():
            written.append(vars(section) | {"id": name, "body": body})
    summary, *rest = sorted(written, key=lambda section: section["place"])
    return template("frame/page.html").render(shared, summary=summary, sections=rest)


def html_page(view: View, sections: dict[str, dict[str, Any]]) -> str:
    for shrink in SHRINKS:
        html = _rendered(view, sections, shrink)
        if len(html.encode()) <= MOST_BYTES:
            break
    return html
