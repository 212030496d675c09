"""Point clouds as tables of text, the way that scanners, spreadsheets and people save them."""

import io
import re
from pathlib import Path

import numpy as np
import pandas

from shapecore.reading.points import NO_FACES
from shapecore.shape import ShapeError

NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|[-+]?inf", re.IGNORECASE)
COMMENT = r"#(?!N/A|[A-Z/0]+[!?]).*"  # a spreadsheet's #N/A or #REF! is a bad cell, not a comment
# "X", "x (mm)", "pos_x" and ParaView's "Points:0" all name x; "nx" and "normal_x" do not.
COLUMN = r"(?:(?:pos|position|point|points|coord)[ _.:]?)?{axis}(?:[ _(\[/].*)?|points[:_]{number}"


def read_table(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """A row for each point. The columns named x, y and z count, or else the first three that hold measurements."""
    text = path.read_text("utf-8-sig", errors="replace")
    text = re.sub(r"```.*", "", text).replace("−", "-")  # pasted from a page: a code fence, a typeset minus
    header, first = _first_row(re.sub(r"\A,0,1,2\b", ",x,y,z", text))  # how pandas heads a saved array
    row = first[0]
    separator, body = _separator(re.sub(COMMENT, "", row)), re.sub(COMMENT, "", text[first.start() :])
    # Decimal commas: all the commas if they don't separate, and those in quotes if they do.
    body = re.sub(r'("-?\d+),(\d)', r"\1.\2", body) if separator == "," else body.replace(",", ".")
    del text, first
    table = _parsed(body, separator).dropna(how="all")
    columns = _named_columns(header, separator)
    if not columns:
        if separator == "," and re.fullmatch(r"-?\d+,\d+,-?\d+,\d+,-?\d+,\d+", row.strip()):
            raise ShapeError("commas may be both separators and decimal marks here; if not, add the header x,y,z")
        columns = [k for k in table if not _is_label(table[k], spare=table.shape[1] > 3)][:3]
    table = table.reindex(columns=columns + [-1] * (3 - len(columns)))
    missing = table.isna().any(axis=1)
    if missing.any():
        raise ShapeError(f"point {np.argmax(missing) + 1} has fewer than three coordinates")
    try:
        return table.to_numpy(float), NO_FACES
    except ValueError as error:
        raise ShapeError(f"a coordinate is not a number ({error})") from None


def _first_row(text: str) -> tuple[str, re.Match[str]]:
    """The last line of words, and the first line that is mostly numbers."""
    header = ""
    for line in re.finditer(r"(?m)^.*\w.*", text):
        numeric = [bool(NUMBER.fullmatch(word)) for word in re.findall(r"""[^\s,;|"']+""", line[0])]
        if sum(numeric) >= max(2, len(numeric) / 2 + 0.5) and not re.match(rf"\s*(?://|{COMMENT})", line[0]):
            return header, line
        header = line[0]
    raise ShapeError("no line is a row of numbers, so this is not a table of points")


def _separator(row: str) -> str:
    """Commas separate cells unless something else does, in which case they are decimal marks."""
    if mark := re.search("[;|]", row):
        return mark[0]
    if re.search(r"[^\s,]\s+[^\s,]", row) and not re.search(r",\s|\.\d*,", row):
        return "\t" if "\t" in row and " " not in row.strip() else r"\s+"
    return ","


def _parsed(text: str, separator: str) -> pandas.DataFrame:
    """As many columns as the first row has. Only an empty cell counts as missing."""
    options = {"sep": separator, "header": None, "skipinitialspace": True, "keep_default_na": False, "na_values": [""]}
    rows = io.BytesIO(text.encode())  # a StringIO would take four bytes a letter
    columns = range(pandas.read_csv(io.BytesIO(rows.readline()), **options).shape[1])
    rows.seek(0)
    return pandas.read_csv(rows, names=columns, usecols=columns, low_memory=False, **options)


def _named_columns(header: str, separator: str) -> list[int]:
    words = header.lstrip("#/ ").lower()
    cells = re.sub(r"[(\[].*?[)\]]", "", words).split() if separator == r"\s+" else words.split(separator)
    names = [cell.strip("\"' ") for cell in cells]
    found = [
        [k for k, name in enumerate(names) if re.fullmatch(COLUMN.format(axis=axis, number=number), name)]
        for number, axis in enumerate("xyz")
    ]
    return [each[0] for each in found] if all(found) else []


def _is_label(column: pandas.Series, spare: bool) -> bool:
    """Whether a column has no number at all or, with columns to `spare`, just counts the rows."""
    numbers = pandas.to_numeric(column, errors="coerce").to_numpy(float)
    counts = column.name == 0 and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    return bool(np.isnan(numbers).all() or (spare and counts))
