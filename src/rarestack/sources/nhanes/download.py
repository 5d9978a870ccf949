"""Fetching CDC's SAS transport files, and telling them from error pages and stumps."""

import logging
from pathlib import Path
from typing import Any

from rarestack.core.errors import UserError

RETRIES = 3
TIMEOUT_SECONDS = 60
RECORD = 80


def transport_fault(path: Path) -> str | None:
    """Why this is not a whole SAS transport file, if it is not."""
    content = path.read_bytes()
    if not content.startswith(b"HEADER RECORD"):
        return "it is not a SAS transport file (CDC answers a wrong address with a web page)"
    names = content.find(b"HEADER RECORD*******NAMESTR")
    rows = content.find(b"HEADER RECORD*******OBS")
    if len(content) % RECORD or min(names, rows) < 0:
        return "it is cut off"
    # Each variable has a 140-byte description, with its width in bytes 4 and 5.
    places = range(
        names + RECORD, names + RECORD + 140 * int(content[names + 54 : names + 58]), 140
    )
    width = sum(int.from_bytes(content[place + 4 : place + 6]) for place in places)
    leftover = (len(content) - rows - RECORD) % width
    return "it is cut off" if content[len(content) - leftover :].strip(b" ") else None


def download(url: str, target: Path) -> None:
    """Save `url` as `target`, which appears only once it has passed the format check."""
    import pooch
    import requests

    def fetch_and_check(url: str, partial: str, _: Any) -> None:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=1 << 16)(url, partial, None)
        if fault := transport_fault(Path(partial)):
            raise ValueError(fault)

    pooch.get_logger().setLevel(logging.WARNING)
    # No hash is pinned because CDC republishes files; dvc.lock records the hashes that were used.
    files = pooch.create(
        target.parent,
        base_url="",
        registry={target.name: None},
        urls={target.name: url},
        retry_if_failed=RETRIES,
    )
    try:
        files.fetch(target.name, downloader=fetch_and_check)
    except (requests.RequestException, ValueError) as error:
        raise UserError(
            f"Could not download {url} in {RETRIES + 1} tries: {error}. Check the connection and "
            f"run again, or save the file as {target} yourself."
        ) from None
