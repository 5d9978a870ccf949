"""The files that a study takes from the installed package, made from the root study's own."""

import hashlib
import io
import re
import sys
from importlib import import_module, metadata, util
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from rarestack.core.errors import UserError
from rarestack.settings.params import DEFAULTS, is_section, read_yaml
from rarestack.settings.sections import Settings, parse

PACKAGE = Path(__file__).parents[1]
# Holds the root study's dvc.yaml and stages: in the wheel, or else in a checkout.
TEMPLATE = PACKAGE / "_template" if (PACKAGE / "_template").is_dir() else PACKAGE.parents[1]
SHARED_CODE = [
    PACKAGE / "core", PACKAGE / "settings/sections.py", PACKAGE / "settings/params.py",
    PACKAGE / "cohort/dataset.py", TEMPLATE / "stages/runner.py", TEMPLATE / "stages/store.py",
]  # fmt: skip
ROOT_COMMAND = "python -m stages"
STUDY_COMMAND = "rarestack-stage"
GENERATED = "# Written by rarestack, and renewed by `rarestack run`. Checksum: "

GITIGNORE = """\
# Git sees only the files named here, so that no rows enter it under any name.
/*
!/.gitignore
!/.dvcignore
!/dvc.lock
!/dvc.yaml
!/params.yaml
!/requirements.txt
!/.dvc
/.dvc/*
!/.dvc/.gitignore
!/.dvc/config
!/metrics/
/metrics/*
!/metrics/cohort.json
!/metrics/cross_validation.json
!/metrics/test.json
!/metrics/validation.json
# Name your own files below, as in !/README.md
"""


def run_packaged_stage() -> None:
    """The `rarestack-stage` command: the packaged `stages` folder, under its usual name."""
    folder = TEMPLATE / "stages"
    spec = util.spec_from_file_location("stages", folder / "__init__.py")
    assert spec is not None
    sys.modules["stages"] = util.module_from_spec(spec)
    import_module("stages.runner").main()


def pipeline_text(local: dict[str, str] | None = None) -> str:
    """dvc.yaml for a study, in which requirements.txt stands for the code.

    `local` has the `path` of this machine's table, and the data.path that it stands `instead_of`.
    """
    _, stages = (TEMPLATE / "dvc.yaml").read_text("utf-8").split("\n\n", 1)
    body = re.sub(r",\s+(stages|src)\b[\w/.]*", "", stages).replace(ROOT_COMMAND, STUDY_COMMAND)
    if local:
        body = dump_yaml({"vars": [{"local": local}]}) + body.replace(
            "${data.path}", "${local.path}"
        )
    return f"{GENERATED}{checksum(body)}\n{body}"


def local_table(pipeline: dict[str, Any]) -> dict[str, str] | None:
    entries = [entry for entry in pipeline.get("vars", []) if isinstance(entry, dict)]
    return next((entry["local"] for entry in entries if "local" in entry), None)


def stage_settings(pipeline: dict[str, Any]) -> Settings:
    """The settings of the study in the working folder, whose dvc.yaml is `pipeline`."""
    head, local = Path("dvc.yaml").read_text("utf-8").partition("\n")[0], local_table(pipeline)
    # Another version's dvc.yaml would hand the stages the wrong files and settings.
    if head.startswith(GENERATED) and not pipeline_text(local).startswith(head):
        raise UserError("Another rarestack made this study. Upgrade it with `rarestack run`.")
    settings = parse(Settings, read_yaml(Path("params.yaml")))
    if local and local["instead_of"] != settings.data.path:
        raise UserError(
            "data.path has changed since `--data` stood in for it. Use `rarestack run`."
        )
    return settings


def shared_digest(requirements: Path) -> str:
    """Of what every stage rests on. DVC is slower for each dependency that it has to list."""
    return checksum(_code_digest(SHARED_CODE) + requirements.read_text("utf-8"))


def _code_digest(places: list[Path]) -> str:
    files = {path for place in places for path in [place, *place.rglob("*")]}
    code = [path for path in files if path.suffix in (".py", ".yaml", ".json", ".html", ".css")]
    return checksum("".join(sorted(path.read_text("utf-8") for path in code)))


def requirements_text() -> str:
    """The installed versions. The digest tells apart builds that share a version number."""
    digest = _code_digest([PACKAGE, TEMPLATE / "stages", TEMPLATE / "dvc.yaml"])
    needs = [need for need in metadata.requires("rarestack") or [] if "extra" not in need]
    names = {re.split(r"[^\w.-]", need)[0] for need in needs}
    pins = [
        f"{d.name}=={d.version}"
        for name in sorted(names)
        for d in [*metadata.distributions(name=name)][:1]
    ]
    head = f"# rarestack {metadata.version('rarestack')}, code {digest}"
    return "\n".join(
        [head, "# Renewed by `rarestack run`; a change reruns every stage.", *pins, ""]
    )


def params_text(overlay: dict[str, Any]) -> str:
    params = read_yaml(DEFAULTS, keep_comments=True)
    write_into(params, overlay)
    return dump_yaml(params)


def write_into(params: CommentedMap, overlay: dict[str, Any]) -> None:
    """Change settings in place, which keeps the comments beside them."""
    for key, value in overlay.items():
        if is_section(key, value) and isinstance(params.get(key), dict):
            write_into(params[key], value)
        else:
            params[key] = _inline(value)


def dump_yaml(content: Any) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 100
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    yaml.dump(content, text)
    return text.getvalue()


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _inline(value: Any) -> Any:
    """On one line, unless it has text such as `smoker?`, which DVC on libyaml cannot read there."""
    if not isinstance(value, dict | list):
        return value
    styled = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
    if not _has_indicator(value):
        styled.fa.set_flow_style()
    return styled


def _has_indicator(value: Any) -> bool:
    if isinstance(value, dict):
        return _has_indicator([*value, *value.values()])
    if isinstance(value, list):
        return any(map(_has_indicator, value))
    return isinstance(value, str) and ("?" in value or ":" in value)
