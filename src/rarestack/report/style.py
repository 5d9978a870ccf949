"""One look for every figure, and the files that figures and tables are saved as."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from rarestack.core.arrays import Tables
from rarestack.core.files import csv_text

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00")
BLUE, ORANGE = COLOURS[:2]
GREY = "#6b6b6b"
LOW_TO_HIGH = mpl.colors.LinearSegmentedColormap.from_list("low_to_high", [BLUE, "#d8d8d8", ORANGE])
SIMULATED = "Simulated data: no real person is described."
WIDTH = 5.4
TOP = 15
# The figures of the manuscript.
PRINTED = {
    "flow", "roc", "precision_recall", "calibration", "risks_by_outcome", "decision_curve", "sites",
    "subgroups", "odds_curves", "shap_bar", "shap_beeswarm",
}  # fmt: skip
PRINT_FOLDER, PRINT_DPI = "print", 300
_UNDATED: dict[str, Any] = {
    "png": None,
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None},
}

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
    "pdf.fonttype": 42,  # journals refuse type 3
    "savefig.dpi": 130,
    "svg.fonttype": "none",
    "svg.hashsalt": "rarestack",
    "text.parse_math": False,  # a $ in a column's name is a dollar
}

_UNITS = re.compile(r" ?\(([^()]*[/%][^()]*|years|kg|cm|fL|pg)\)$")

Figures = Iterator[tuple[str, Figure]]
Files = dict[str, bytes]


@dataclass(frozen=True)
class Look:
    names: dict[str, str]
    is_simulated: bool

    def name(self, column: str) -> str:
        return self.names.get(column, column)

    def phrase(self, column: str) -> str:
        """Its name inside a sentence: without units, and with no capital that it does not need."""
        if column not in self.names:
            return column
        first, *rest = _UNITS.sub("", self.names[column]).split(" ")
        is_plain = first[1:2].islower() and not any(map(str.isupper, first.split("/")[0][1:]))
        is_plain = is_plain and not any(word.istitle() for word in rest)
        return " ".join([first[:1].lower() + first[1:] if is_plain else first, *rest])

    def units(self, column: str) -> str:
        found = _UNITS.search(self.names.get(column, ""))
        return found[1] if found else ""

    def say(self, text: str, in_prose: bool = False) -> str:
        """Put readable names for codes in a sentence. A name that is a plain word is left."""
        codes = [name for name in self.names if not (name.isalpha() and name.islower())]
        if not codes:
            return text
        pattern = "|".join(map(re.escape, sorted(codes, key=len, reverse=True)))
        named = self.phrase if in_prose else self.name
        return re.sub(rf"(?<!\w)({pattern})(?![^\W_])", lambda found: named(found[1]), text)

    def ticks(self, columns: Iterable[str], width: int = 34) -> list[str]:
        return [shortened(self.name(column), width) for column in columns]


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def panel(title: str, x: str = "", y: str = "", height: float = 4.0) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, height), layout="constrained")
    figure.suptitle(textwrap.fill(title, 56))
    return figure, figure.add_subplot(xlabel=x, ylabel=y)


def panels(
    title: str,
    count: int,
    across: int,
    size: tuple[float, float],
    make: Callable[..., Figure] = Figure,
) -> tuple[Figure, list[Axes]]:
    across = min(across, count)
    down = -(-count // across)
    inches = max(size[0] * across, WIDTH), size[1] * down + 0.6
    figure = make(figsize=inches, layout="constrained")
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
        one.set_major_formatter(lambda share, _: f"{100 * share:z.4g}%")


def exhibit_files(
    folder: str, tables: Tables, figures: Figures, look: Look, for_print: bool = False
) -> Files:
    """Tables as CSV and figures as PNG and SVG. Figures are drawn here, under the style."""
    mark = {"data": "simulated"} if look.is_simulated else {}
    files = {
        f"{folder}/{name}.csv": csv_text(own.assign(**mark)).encode()
        for name, own in tables.items()
    }
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG uses the reader's fonts
        for name, figure in figures:
            if look.is_simulated:
                figure.supxlabel(SIMULATED, fontsize=9, color=ORANGE)
            files[f"{folder}/{name}.png"] = _saved(figure, "png")
            figure.set_layout_engine(None)  # already laid out
            files[f"{folder}/{name}.svg"] = _saved(figure, "svg")
            if for_print and name in PRINTED:
                files |= _printed(name, figure)
    return files


def _printed(name: str, figure: Figure) -> Files:
    """Cropped below the title, which a journal takes from the caption."""
    (title,) = (text for text in figure.texts if text.get_text() == figure.get_suptitle())
    top = title.get_window_extent().y0 / figure.dpi
    title.set_visible(False)
    box = Bbox.from_extents(0, 0, figure.get_figwidth(), top)
    return {
        f"{PRINT_FOLDER}/{name}.{kind}": _saved(figure, kind, dpi=PRINT_DPI, bbox_inches=box)
        for kind in ("png", "pdf")
    }


def _saved(figure: Figure, kind: str, **options: Any) -> bytes:
    figure.savefig(content := io.BytesIO(), format=kind, metadata=_UNDATED[kind], **options)
    return content.getvalue()
