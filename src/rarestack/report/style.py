"""One look for every figure, and the files that figures and tables are saved as."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from rarestack.core.files import csv_text

# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, AMBER = COLOURS = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00",
)  # fmt: skip
GREY = "#6b6b6b"
LOW_TO_HIGH = mpl.colors.LinearSegmentedColormap.from_list("low_to_high", [BLUE, "#d8d8d8", ORANGE])
SIMULATED = "Simulated data: no real person is described."
WIDTH = 5.4
TOP = 15

STYLE: Any = {
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={[c[1:] for c in COLOURS]})",
    "figure.titlesize": 11,
    "figure.titleweight": "bold",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "savefig.dpi": 130,
    "svg.fonttype": "none",
    "svg.hashsalt": "rarestack",
    "text.parse_math": False,  # a $ in a column's name is a dollar
}

Figures = Iterator[tuple[str, Figure]]
Files = dict[str, bytes]
Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Look:
    names: dict[str, str]
    is_simulated: bool

    def name(self, column: str) -> str:
        return self.names.get(column, column)

    def say(self, text: str) -> str:
        """Put readable names for codes in a sentence. A name that is a plain word is left."""
        codes = [name for name in self.names if not (name.isalpha() and name.islower())]
        if not codes:
            return text
        pattern = "|".join(map(re.escape, sorted(codes, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)({pattern})(?![^\W_])", lambda found: self.names[found[1]], text)

    def ticks(self, columns: Iterable[str], width: int = 34) -> list[str]:
        names = map(self.name, columns)
        return [name if len(name) <= width else name[: width - 1] + "…" for name in names]


def panel(title: str, x: str = "", y: str = "", height: float = 4.0) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, height), layout="constrained")
    figure.suptitle(textwrap.fill(title, 56))
    return figure, figure.add_subplot(xlabel=x, ylabel=y)


def panels(
    title: str, count: int, across: int, size: tuple[float, float]
) -> tuple[Figure, list[Axes]]:
    across = min(across, count)
    down = -(-count // across)
    figure = Figure((max(size[0] * across, WIDTH), size[1] * down + 0.6), layout="constrained")
    figure.suptitle(title)
    return figure, [figure.add_subplot(down, across, place + 1) for place in range(count)]


def ranked(title: str, x: str, labels: list[str]) -> tuple[Figure, Axes]:
    """A panel with a row for each label, the first on top."""
    figure, axes = panel(title, x, height=1.5 + 0.25 * len(labels))
    label_rows(axes, labels)
    return figure, axes


def label_rows(axes: Axes, labels: list[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)


def as_percent(*axis: Any) -> None:
    for one in axis:
        one.set_major_formatter(PercentFormatter(1))


def exhibits(folder: str, tables: Tables, figures: Figures, look: Look) -> Files:
    """Tables as CSV and figures as PNG and SVG. Figures are drawn here, under the style."""
    mark = {"data": "simulated"} if look.is_simulated else {}
    files = {f"{name}.csv": csv_text(own.assign(**mark)).encode() for name, own in tables.items()}
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG uses the reader's fonts
        for name, figure in figures:
            if look.is_simulated:
                figure.supxlabel(SIMULATED, fontsize=9, color=ORANGE)
            figure.savefig(png := io.BytesIO(), format="png")
            figure.set_layout_engine(None)  # already laid out
            figure.savefig(
                svg := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None}
            )
            files |= {f"{name}.png": png.getvalue(), f"{name}.svg": svg.getvalue()}
    return {f"{folder}/{name}": content for name, content in files.items()}
