"""The report as a manuscript: a Word file, and each of its figures at print quality."""

import io
import zipfile
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Cm, Inches, Pt, RGBColor

from rarestack.report.document import Bullets, Document, Figure, Section, Series, Table
from rarestack.report.style import PRINT_FOLDER, Files
from rarestack.report.word_tables import add_grid, clean, element

FOLDER = "manuscript"
FONT = "Times New Roman"
PAGE_WIDTH, PAGE_HEIGHT, MARGIN = Cm(21), Cm(29.7), Cm(2)
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
TALLEST_FIGURE = Inches(8.5)
DRAFT = (
    "This draft holds the methods and results. The checklist at the end lists what only the "
    "authors can add."
)


def manuscript_files(document: Document, files: Files) -> Files:
    results = Section("Results", document.results)
    exhibits = [own for part in (document.methods, results) for own in _exhibits(part)]
    writer = _Writer(files)
    writer.add(document.title, "Title")
    writer.add(document.warning or DRAFT, "Note")
    references, checklist = document.closing
    for section in (document.methods, results, references):
        writer.add_text(section, level=1)
    parts: list[tuple[str, Series, tuple[type, ...]]] = [
        ("Tables", "main", (Table,)),
        ("Figures", "main", (Figure,)),
        ("Supplementary material", "supplement", (Table, Figure)),
    ]
    for title, series, kinds in parts:
        chosen = [
            e for kind in kinds for e in exhibits if e.series == series and isinstance(e, kind)
        ]
        writer.add_exhibits(title, chosen)
    writer.add_exhibits(
        checklist.title, [own for own in checklist.blocks if isinstance(own, Table)]
    )
    printed = {
        f"{FOLDER}/{own.label.replace(' ', '-').lower()}-{own.name}.{kind}": files[
            f"{PRINT_FOLDER}/{own.name}.{kind}"
        ]
        for own in exhibits
        if isinstance(own, Figure)
        for kind in ("png", "pdf")
    }
    return printed | {f"{FOLDER}/manuscript.docx": writer.saved(document.title)}


def _exhibits(section: Section) -> list[Table | Figure]:
    return [own for own in section.walk() if isinstance(own, Table | Figure) and own.series]


class _Writer:
    def __init__(self, files: Files) -> None:
        self.files, self.word = files, docx.Document()
        _set_styles(self.word.styles)
        page = self.word.sections[0]
        page.page_width, page.page_height = PAGE_WIDTH, PAGE_HEIGHT
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = MARGIN
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        footer.paragraph_format.element.append(element("fldSimple", instr="PAGE"))

    def add(self, text: str, style: str = "Body Text") -> Any:
        return self.word.add_paragraph(clean(text), style)

    def add_text(self, section: Section, level: int) -> None:
        """Its exhibits follow the references, as journals ask."""
        self.add(section.title, f"Heading {level}")
        for block in section.blocks:
            if isinstance(block, str):
                self.add(block)
            elif isinstance(block, Bullets):
                for item in block.items:
                    self.add(item)
            elif isinstance(block, Section) and block.in_manuscript:
                self.add_text(block, level + 1)

    def add_exhibits(self, title: str, exhibits: list[Any]) -> None:
        self.add(title, "Heading 1").paragraph_format.page_break_before = True
        for exhibit in exhibits:
            if isinstance(exhibit, Figure):
                self._add_picture(exhibit)
                self._add_caption(exhibit)
            else:
                self._add_caption(exhibit).paragraph_format.keep_with_next = True
                add_grid(self.word, exhibit.grid, TEXT_WIDTH)
                self.add(exhibit.note, "Note")

    def saved(self, title: str) -> bytes:
        """With no time in it, so that the same study gives the same bytes."""
        about = self.word.core_properties
        about.title, about.author, about.comments = clean(title)[:255], "", ""
        self.word.save(stamped := io.BytesIO())
        with (
            zipfile.ZipFile(stamped) as source,
            zipfile.ZipFile(plain := io.BytesIO(), "w") as copy,
        ):
            for name in source.namelist():
                copy.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
        return plain.getvalue()

    def _add_picture(self, figure: Figure) -> None:
        line = self.add("", "Normal")
        line.alignment, line.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
        picture = line.add_run().add_picture(
            io.BytesIO(self.files[f"{PRINT_FOLDER}/{figure.name}.png"])
        )
        scale = min(1, TEXT_WIDTH / picture.width, TALLEST_FIGURE / picture.height)
        picture.width, picture.height = int(scale * picture.width), int(scale * picture.height)

    def _add_caption(self, exhibit: Table | Figure) -> Any:
        line = self.add("", "Caption")
        line.add_run(f"{exhibit.label}. " if exhibit.label else "").bold = True
        line.add_run(clean(exhibit.caption))
        return line


def _set_styles(styles: Any) -> None:
    for name in ("Note", "Cell"):
        styles.add_style(name, styles["Normal"].type).base_style = styles["Normal"]
    # Points of type, and of space before and after.
    sizes = {
        "Normal": (11, 0, 0), "Body Text": (11, 0, 8), "Title": (18, 0, 10),
        "Heading 1": (14, 16, 6), "Heading 2": (12, 12, 4), "Heading 3": (11, 8, 2),
        "Caption": (10, 8, 8), "Note": (9, 4, 16), "Cell": (8.5, 1, 1),
    }  # fmt: skip
    for name, (size, before, after) in sizes.items():
        style, spacing = styles[name], styles[name].paragraph_format
        # The template's headings take their font from its theme, which overrides a name.
        for themed in style.element.xpath("w:rPr/w:rFonts | w:pPr/w:pBdr"):
            themed.getparent().remove(themed)
        style.font.name, style.font.size, style.font.color.rgb = FONT, Pt(size), RGBColor(0, 0, 0)
        style.font.bold = name.startswith(("Heading", "Title"))
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.5 if name == "Body Text" else 1
