"""What a report says, apart from how it is laid out. The page and the Word file both render it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal, TypeAlias

from rarestack.core.arrays import Tables
from rarestack.report.style import Files, Look

# An exhibit of either series is numbered, and is in the manuscript. Any other is only on the page.
Series = Literal["main", "supplement"]
RowStyle = Literal["plain", "heading", "indented"]


@dataclass(frozen=True)
class Grid:
    """Text in cells. The first `words` columns are set to the left, and figures to the right."""

    header: list[str]
    words: int = 1
    rows: list[tuple[RowStyle, list[str]]] = field(default_factory=list)

    def add(self, *cells: str, style: RowStyle = "plain") -> None:
        self.rows.append((style, [*cells, *[""] * (len(self.header) - len(cells))]))


@dataclass(frozen=True)
class Table:
    caption: str
    grid: Grid
    note: str = ""
    label: str = ""
    series: Series | None = None
    # On the page, it opens at a click.
    is_folded: bool = False


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    is_wide: bool = False
    label: str = ""
    series: Series | None = None


@dataclass(frozen=True)
class Aside:
    """For whoever runs the study, and so only on the page."""

    text: str
    setting: str = ""


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Section:
    title: str
    # Text is a paragraph. Empty text, and None, stand for a part that this study lacks.
    parts: Sequence["Block | None"]
    in_manuscript: bool = True
    is_folded: bool = False

    @property
    def blocks(self) -> list["Block"]:
        return [
            own for own in self.parts if own and not (isinstance(own, Section) and own.is_empty)
        ]

    @property
    def is_empty(self) -> bool:
        return not self.blocks

    def walk(self) -> Iterator["Block"]:
        for block in self.blocks:
            yield from block.walk() if isinstance(block, Section) else [block]


Block: TypeAlias = str | Aside | Bullets | Table | Figure | Section


@dataclass(frozen=True)
class Card:
    title: str
    figure: str
    text: str


@dataclass(frozen=True)
class Document:
    title: str
    lead: str
    verdict: list[str | Aside]
    cards: list[Card]
    findings: list[str]
    results: list[Section]
    methods: Section
    closing: list[Section] = field(default_factory=list)
    # That the data are simulated, if they are.
    warning: str = ""


@dataclass
class Exhibits:
    """A study's results and drawings. It numbers tables and figures as they are asked for."""

    tables: Tables
    files: Files
    look: Look
    labels: dict[str, str] = field(default_factory=dict)
    _counts: Counter[tuple[str, Series]] = field(default_factory=Counter)

    def figure(
        self, name: str, caption: str, series: Series | None = None, is_wide: bool = False
    ) -> Figure | None:
        if name not in drawings(self.files, ".svg"):
            return None
        return Figure(name, caption, is_wide, self._label("Figure", name, series), series)

    def table(
        self, name: str, caption: str, grid: Grid, series: Series | None, note: str = ""
    ) -> Table:
        return Table(
            caption, grid, note, self._label("Table", name, series), series, series != "main"
        )

    def _label(self, kind: str, name: str, series: Series | None) -> str:
        if not series:
            return ""
        self._counts[kind, series] += 1
        number = f"{'S' if series == 'supplement' else ''}{self._counts[kind, series]}"
        return self.labels.setdefault(f"{kind.lower()}:{name}", f"{kind} {number}")


def drawings(files: Files, suffix: str) -> dict[str, bytes]:
    return {PurePath(name).stem: own for name, own in files.items() if name.endswith(suffix)}


def cite(*exhibits: Table | Figure | None) -> str:
    """As in " (Table 2, Figure 3)"."""
    labels = [own.label for own in exhibits if own and own.label]
    return f" ({', '.join(labels)})" if labels else ""


def paragraph(*sentences: str | None) -> str:
    return " ".join(filter(None, sentences))


def in_words(items: Sequence[str], last: str = "and") -> str:
    *first, final = items
    return f"{', '.join(first)} {last} {final}" if first else final
