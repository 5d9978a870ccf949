"""The report: one HTML file that needs no network."""

import base64
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from rarestack.report.display import readable
from rarestack.report.headline import answers, evidence_words
from rarestack.report.style import SIMULATED, Files, Look, Tables


@dataclass(frozen=True)
class Page:
    title: str
    outcome: str
    # False under `rarestack validate`.
    is_study: bool
    findings: list[str]
    notes: list[str]
    methods: list[str]
    sample_size: str = ""
    export: str = ""
    zones: str = ""


def render(page: Page, tables: Tables, files: Files, look: Look) -> str:
    """A section appears when its tables or figures exist."""
    figures = {
        Path(name).stem: base64.b64encode(content).decode()
        for name, content in files.items()
        if name.endswith(".svg")
    }
    templates = Environment(
        loader=PackageLoader("rarestack.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(
        page=page,
        say=look.say,
        answers=answers(tables, page.sample_size),
        evidence=evidence_words(tables["evidence"].iloc[0]),
        tables=readable(tables, look),
        figures=figures,
        simulated=SIMULATED if look.is_simulated else None,
        version=version("rarestack"),
    )
