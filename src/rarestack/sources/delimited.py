"""CSV and TSV files."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from rarestack.core.errors import UserError
from rarestack.core.limits import check_table_size
from rarestack.core.remedies import option
from rarestack.settings.sections import Reading
from rarestack.sources.header import filled, header_row

SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
SEPARATORS = "\t;|,"
SAMPLE_LINES = 200
PIECE_CHARACTERS = 1 << 24
_COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def inner_suffix(path: Path) -> str:
    """The .csv of table.csv.gz. Only text is read through compression."""
    suffix, inner = path.suffix.lower(), Path(path.stem).suffix.lower()
    return inner if suffix in _COMPRESSED and inner in SUFFIXES else suffix


def read(path: Path, reading: Reading) -> Iterator[pd.DataFrame]:
    encoding = "utf-8-sig" if reading.encoding.lower() in ("utf-8", "utf8") else reading.encoding
    try:
        with _COMPRESSED.get(path.suffix.lower(), open)(path, "rt", encoding=encoding) as file:
            yield from _pieces(file, path)
    except (UnicodeError, LookupError) as error:
        raise UserError(
            f"{path} cannot be read as {reading.encoding} text ({error}). Save it as UTF-8, or "
            f"name its encoding with {option('data.encoding')}, such as cp1252 or utf-16."
        ) from None
    except csv.Error as error:
        raise UserError(f"{path} is not valid CSV ({error}). Look for an unclosed quote.") from None
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise UserError(f"{path} cannot be unpacked ({error}). Copy it again.") from None


def _pieces(file: TextIO, path: Path) -> Iterator[pd.DataFrame]:
    sample = list(islice(file, SAMPLE_LINES))
    # Excel's `sep=;` hint counts as a title row.
    separator = max(SEPARATORS, key=lambda separator: _regularity(sample, separator))
    rows = list(csv.reader(sample, delimiter=separator))
    if not any(map(filled, rows)):
        raise UserError(f"{path} is empty.")
    file.seek(0)
    reader = csv.reader(iter(file.readline, ""), delimiter=separator, skipinitialspace=True)
    *_, header = islice(reader, header_row(rows) + 1)
    lines_before, text = reader.line_num, _next_lines(file)
    header = _fitted(header, sample[lines_before:], separator)
    check_table_size(str(path), 0, len(header))
    while True:
        frame = _parse(text, separator, len(header), path, lines_before).set_axis(header, axis=1)
        frame.attrs["separator"] = separator
        yield frame
        lines_before += text.count("\n")
        if not (text := _next_lines(file)):
            return


def _next_lines(file: TextIO) -> str:
    text = file.read(PIECE_CHARACTERS) + file.readline()
    # An odd number of quotes may mean that a cell runs on past this line.
    if text.count('"') % 2:
        for line in islice(iter(file.readline, ""), SAMPLE_LINES * 50):
            text += line
            if line.count('"') % 2:
                break
    return text


def _fitted(header: list[str], lines: list[str], separator: str) -> list[str]:
    """The header, lengthened or shortened by blank names where all the rows agree on that."""
    rows = [row for row in csv.reader(lines, delimiter=separator) if filled(row)]
    widths = {len(row) for row in rows}
    if len(widths) != 1 or (width := min(widths)) == len(header):
        return header
    if not filled(header[width:]) and not any(filled(row[len(header) :]) for row in rows):
        return [*header, *[""] * width][:width]
    # R leaves its row names out of the header. An unquoted decimal comma also adds a cell.
    is_r = lines[0].startswith('"') or separator != "," or re.search(r"\d\.\d", "".join(lines))
    has_row_names = is_r and width == len(header) + 1 and len({row[0] for row in rows}) == len(rows)
    return ["", *header] if has_row_names and len(rows) > 1 else header


def _regularity(lines: list[str], separator: str) -> int:
    """How many lines this separator cuts into one and the same number of cells."""
    widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator) if len(row) > 1)
    return max(widths.values(), default=0)


def _parse(text: str, separator: str, width: int, path: Path, lines_before: int) -> pd.DataFrame:
    import pyarrow as pa
    import pyarrow.csv

    names = [str(place) for place in range(width)]

    def skip_if_blank(row: Any) -> str:
        return "error" if row.text.strip(f" {separator}") else "skip"

    if not _has_tidy_quotes(text, separator):
        frame = _parse_strictly(text, separator, names, path, lines_before)
    else:
        try:
            frame = pyarrow.csv.read_csv(
                pa.BufferReader(text.encode()),
                pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 30, use_threads=False),
                pyarrow.csv.ParseOptions(delimiter=separator, invalid_row_handler=skip_if_blank),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
            ).to_pandas()
        except pa.ArrowInvalid:
            frame = _parse_strictly(text, separator, names, path, lines_before)
    blank = frame.index
    for name in names:
        blank = blank[frame[name].loc[blank].str.strip() == ""] if len(blank) else blank
    return frame.drop(index=blank) if len(blank) else frame


def _has_tidy_quotes(text: str, separator: str) -> bool:
    """Whether any quotes enclose whole cells, each within one line.

    pyarrow lets an unclosed quote swallow rows, and keeps a padded one as text.
    """
    inside = rf"[^{re.escape(separator)}\n]"
    cell = rf'(?<!{inside})"[^"\n]*+(?:""[^"\n]*+)*+"(?!{inside})'
    return bool(re.fullmatch(rf'(?:[^"]*+{cell})*+[^"]*+', text))


def _parse_strictly(
    text: str, separator: str, names: list[str], path: Path, lines_before: int
) -> pd.DataFrame:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows, line, lines = [], lines_before + 1, text.split("\n")
    try:
        for row in reader:
            spanned = [own for own in lines[line - lines_before - 1 : reader.line_num] if own]
            if len(spanned) > 1 and all(own.count(separator) >= len(names) - 1 for own in spanned):
                raise UserError(
                    f"A quote on line {line:,} of {path} is closed only on line "
                    f"{lines_before + reader.line_num:,}, and swallows the rows between. "
                    "Remove both."
                )
            if len(row) >= len(names) and not filled(row[len(names) :]):
                rows.append(row[: len(names)])
            elif filled(row):
                raise UserError(
                    f"Line {line:,} of {path} has {len(row)} cells, but the header has "
                    f"{len(names)}. Correct or delete that line."
                )
            line = lines_before + reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"Line {line:,} of {path} has a misplaced or unclosed quote ({error}). Correct it."
        ) from None
    return pd.DataFrame(rows, columns=names, dtype="str")
