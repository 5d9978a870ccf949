"""The report as one HTML file that needs no network."""

import base64
import re
from importlib.metadata import version

from rarestack.core.templates import templates
from rarestack.report.document import Document, drawings
from rarestack.report.style import Files


def page_html(document: Document, files: Files) -> str:
    sections = [*document.results, document.methods, *document.closing]
    return (
        templates("rarestack.report")
        .get_template("report.html")
        .render(
            document=document,
            sections=[section for section in sections if not section.is_empty],
            figures={
                name: base64.b64encode(svg).decode()
                for name, svg in drawings(files, ".svg").items()
            },
            kind=lambda block: type(block).__name__,
            anchor=lambda title: re.sub(r"\W+", "-", title.lower()),
            version=version("rarestack"),
        )
    )
