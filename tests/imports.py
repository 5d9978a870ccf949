"""Which of the project's files a stage imports, directly or not."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]


def reached(stage):
    found, waiting = set(), [ROOT / "stages" / f"{stage}.py"]
    while waiting:
        path = waiting.pop()
        if path not in found:
            found.add(path)
            waiting += imported_by(path)
    return found


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module:
            for name in [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]:
                for top in (ROOT, ROOT / "src"):
                    module = top.joinpath(*name.split(".")).with_suffix(".py")
                    if module.is_file():
                        yield module
