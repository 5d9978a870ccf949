"""Tables in Word as journals set them: three rules, and a header on every page."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Length, Pt

from rarestack.core.arrays import Array
from rarestack.report.document import Grid

# A table of up to this many rows is kept on one page.
UNBROKEN_ROWS = 30
# The most characters that a column of words asks for before it wraps.
WIDEST_WORDS = 40
CHARACTER_POINTS, PADDING_POINTS, LEAST_WORDS_POINTS = 3.9, 15, 90
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def clean(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def element(tag: str, *children: Any, **attributes: str) -> Any:
    """For what python-docx has no property for."""
    made = OxmlElement(f"w:{tag}", {qn(f"w:{key}"): value for key, value in attributes.items()})
    made.extend(children)
    return made


def add_grid(word: Any, grid: Grid, width: int) -> None:
    grid = _narrowed(grid, width)
    table = word.add_table(0, len(grid.header))
    table.autofit = False
    for column, own in zip(table.columns, _widths(grid, width), strict=True):
        column.width = own
    lines, style = [("header", grid.header), *grid.rows], word.styles["Cell"].style_id
    for place, (kind, texts) in enumerate(lines):
        cells, is_last = table.add_row().cells, place == len(lines) - 1
        if kind == "heading":
            cells, texts = [cells[0].merge(cells[-1])], texts[:1]
        opens = not is_last and kind != "indented" and lines[place + 1][0] == "indented"
        is_kept = kind in ("header", "heading") or opens or is_last or len(lines) <= UNBROKEN_ROWS
        rules = ["top", "bottom"] if kind == "header" else ["bottom"] * is_last
        for at, (cell, text) in enumerate(zip(cells, texts, strict=True)):
            line = cell.paragraphs[0]
            layout = line.paragraph_format
            layout.element.style = style  # by name, each cell would search all the styles
            line.add_run(clean(text)).bold = kind in ("header", "heading") or None
            layout.keep_with_next = is_kept or None
            layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT if at >= grid.words else None
            layout.left_indent = Pt(8) if kind == "indented" and not at else None
            if rules:
                borders = [element(side, val="single", sz="6") for side in rules]
                layout.element.getparent().get_or_add_tcPr().append(element("tcBorders", *borders))
        row = layout.element.getparent().getparent().get_or_add_trPr()
        row.extend([element("cantSplit"), *[element("tblHeader")] * (kind == "header")])


def _widths(grid: Grid, width: int) -> list[int]:
    """A figure must not wrap, and words share what the figures leave."""
    lengths = _lengths(grid)
    points = CHARACTER_POINTS * lengths + PADDING_POINTS
    is_words = np.arange(len(lengths)) < grid.words
    left = Length(width).pt - points[~is_words].sum()
    if is_words.any() and points[is_words].sum() > left:
        points[is_words] *= max(left, LEAST_WORDS_POINTS) / points[is_words].sum()
    return [int(own) for own in points / points.sum() * width]


def _lengths(grid: Grid) -> Array:
    """Of each column, in characters."""
    body = [cells for kind, cells in grid.rows if kind != "heading"]
    lengths = []
    for place, heading in enumerate(grid.header):
        longest = max((len(own) for cells in body for own in cells[place].split("\n")), default=0)
        if place < grid.words:
            longest = 2 + min(longest, WIDEST_WORDS) + max(longest - 3 * WIDEST_WORDS, 0)
        lengths.append(max(longest, *(1.2 * len(word) for word in heading.split(" "))))
    return np.array(lengths, float)


def _narrowed(grid: Grid, width: int) -> Grid:
    """If the figures leave the words too little, each interval goes under its estimate."""
    figures = CHARACTER_POINTS * _lengths(grid)[grid.words :] + PADDING_POINTS
    if figures.sum() + LEAST_WORDS_POINTS <= Length(width).pt:
        return grid
    rows = [
        (kind, [*cells[: grid.words], *(own.replace(" (", "\n(") for own in cells[grid.words :])])
        for kind, cells in grid.rows
    ]
    return replace(grid, rows=rows)
