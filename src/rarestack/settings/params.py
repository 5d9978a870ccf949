"""Reading params.yaml, and the defaults that the package carries."""

from functools import cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from rarestack.core.errors import UserError

DEFAULTS = Path(__file__).with_name("defaults.yaml")

# These hold the user's own names, so a default must never be mixed into them.
_WHOLE_VALUES = frozenset(
    {
        "eligible",
        "ranges",
        "missing_codes",
        "levels",
        "bands",
        "names",
        "uln",
        "lln",
        "at_least",
        "at_most",
        "weights",
    }
)


def read_yaml(path: Path, keep_comments: bool = False) -> Any:
    """Parse as YAML 1.2, the dialect that `dvc exp run -S` writes."""
    try:
        content = YAML(typ="rt" if keep_comments else "safe", pure=True).load(
            path.read_text("utf-8-sig")
        )
    except (YAMLError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise UserError(f"{path} should hold `key: value` settings, but holds {content!r}.")
    return content


@cache
def default_params() -> dict[str, Any]:
    return read_yaml(DEFAULTS)


def is_section(key: str, value: Any) -> bool:
    """Whether `value` is a group of settings, as opposed to one setting that is a mapping."""
    return isinstance(value, dict) and key not in _WHOLE_VALUES


def flattened(params: dict[str, Any], under: str = "") -> dict[str, Any]:
    """Each setting under its dotted name."""
    flat: dict[str, Any] = {}
    for key, value in params.items():
        is_group = is_section(key.rpartition(".")[2], value)
        flat |= flattened(value, f"{under}{key}.") if is_group else {under + key: value}
    return flat


def overlaid(base: dict[str, Any], overlay: dict[str, Any]) -> dict[str, Any]:
    """`base` with the settings of `overlay` in place of its own."""
    merged = dict(base)
    for key, value in overlay.items():
        nested = is_section(key, value) and isinstance(base.get(key), dict)
        merged[key] = overlaid(base[key], value) if nested else value
    return merged
