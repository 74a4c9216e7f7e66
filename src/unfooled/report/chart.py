"""One small chart as SVG. Its margins are fixed, since fitting them would draw each chart twice."""

import io
import math
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from unfooled.claims.describe import one_line

INK, GREY, FAINT = "#1c2430", "#5b6573", "#e3e6ea"
BLUE, PALE, RED = "#0072b2", "#a9cde6", "#c4500a"
SERIES: list[dict[str, Any]] = [
    {"color": color, "linestyle": dashes}
    for color, dashes in zip(
        (BLUE, RED, "#009e73", "#b5609a", INK, "#b88000", "#3d9bd1", GREY, "#332288", "#882255"),
        ("-", "--", "-.", ":", (0, (6, 2, 1, 2, 1, 2))) * 2,
        strict=True,
    )
]
"""Lines differ in their dashes as well as their colour."""
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": (0, (4, 3))}
UNIT = (-0.02, 1.02)
POINTS = 72
"""To the inch. All lengths here are in points."""
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "unfooled",
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "lines.linewidth": 1.6,
    "lines.markersize": 5,
    "axes.labelcolor": INK,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.columnspacing": 1,
    "legend.labelspacing": 0.3,
}


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    caption: str
    alt: str
    """What the picture shows, for one who cannot see it."""
    svg: str

    @property
    def file(self) -> str:
        return f"{self.name}.svg"


@contextmanager
def plain_style() -> Iterator[None]:
    """Text stays text, for the viewer's fonts to draw. The user's own matplotlib style has no say."""
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _length(label: str) -> float:
    """Roughly, since the viewer chooses the font."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in label)
    return 5.4 * len(label) + 3.6 * wide + 1.2 * sum(letter.isupper() for letter in label)


def chart(x: str, y: str = "", *, width: float = 300, height: float = 150) -> Axes:
    """Empty axes with these labels. `width` is that of the whole picture, and `height` of the plot alone."""
    axes = Figure((width / POINTS, height / POINTS), dpi=POINTS).add_axes((0, 0, 1, 1))
    axes.set(xlabel=one_line(x, int(width / 6)), ylabel=one_line(y, 34), axisbelow=True, xmargin=0.07)
    axes.spines[["left", "top", "right"]].set_visible(False)
    axes.spines["bottom"].set_color(GREY)
    axes.tick_params(length=0, pad=5, labelcolor=GREY)
    axes.locator_params("x", nbins=int(width / 60), steps=[1, 2, 5, 10])
    axes.locator_params("y", nbins=6, steps=[1, 2, 5, 10])
    axes.grid(color=FAINT, linewidth=0.7)
    return axes


def name_rows(axes: Axes, names: Sequence[str], longest: int = 18) -> None:
    """Row 0 is at the top."""
    axes.set_yticks(range(len(names)), [one_line(name, longest) for name in names], color=INK)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.yaxis.grid(False)
    axes.locator_params("x", nbins=4)  # the names leave less room


def key(name: str) -> str:
    """A user's words as a label for the legend, which would drop one that starts with an underscore."""
    label = one_line(name, 40)
    return f" {label}" if label.startswith("_") else label


def _multiplier_room(axis: Axis) -> float:
    """Very large or small ticks share a multiplier such as 1e7, which takes a line of its own."""
    axis.get_ticklabels()  # matplotlib settles the multiplier as it words the ticks
    return 11 if axis.get_major_formatter().get_offset() else 0


def picture(axes: Axes, name: str, title: str, caption: str, alt: str) -> Picture:
    """Make room around the plot for its labels, and above it for the legend."""
    figure = axes.figure
    assert isinstance(figure, Figure)
    width, height = figure.get_size_inches() * POINTS
    left = 10 + 1.1 * max((_length(tick.get_text()) for tick in axes.get_yticklabels()), default=4)
    left += 16 if axes.get_ylabel() else 0
    right = 14
    bottom = 34 + _multiplier_room(axes.xaxis)
    top = 6 + _multiplier_room(axes.yaxis)
    if labels := axes.get_legend_handles_labels()[1]:
        widest_first = sorted((34 + _length(label) for label in labels), reverse=True)
        columns = max(1, sum(taken <= width for taken in accumulate(widest_first)))
        figure.legend(loc="upper left", ncols=columns)
        top += 4 + 13 * math.ceil(len(labels) / columns)
    whole = bottom + height + top
    figure.set_size_inches(width / POINTS, whole / POINTS)
    axes.set_position((left / width, bottom / whole, 1 - (left + right) / width, height / whole))
    middle = min((left + width - right) / 2, width - _length(axes.get_xlabel()) / 2)
    axes.xaxis.set_label_coords(middle / width, 15 / whole, figure.transFigure)
    axes.yaxis.set_label_coords(13 / width, (bottom + height / 2) / whole, figure.transFigure)
    stream = io.StringIO()
    about = dict.fromkeys(("Date", "Creator", "Format", "Type")) | {"Title": one_line(title, 200)}
    figure.savefig(stream, format="svg", metadata=about)
    return Picture(name, title, caption, alt, stream.getvalue())
