"""Presets: small overlays on the defaults."""

from pathlib import Path
from typing import Any

from rarestack.core.errors import UserError, suggestion
from rarestack.settings.params import overlaid, read_yaml

# Each preset's files, in the order they are laid on.
PRESETS = {
    "ast": ["nhanes", "ast"],
    "ast-paper": ["nhanes", "ast", "ast-paper"],
    "nhanes": ["nhanes"],
    "stroke": ["stroke"],
    "table": [],
}
# These leave the data and the outcome to the user.
OPEN_PRESETS = ("table", "nhanes")


def preset_overlay(name: str) -> dict[str, Any]:
    if name not in PRESETS:
        raise UserError(f"There is no preset named {name!r}. {suggestion(name, PRESETS)}")
    overlay: dict[str, Any] = {}
    for part in PRESETS[name]:
        overlay = overlaid(overlay, read_yaml(Path(__file__).with_name(f"{part}.yaml")))
    return overlay
