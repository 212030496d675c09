"""ShapeNetCore55 as SHREC released it: flat train, val and test folders of OBJ files, labelled in CSV files."""

from pathlib import Path

from shapecore.datasets.walking import DatasetError, visible


def shrec_labels(root: Path) -> dict[int, tuple[str, str]]:
    """Category and subcategory by shape number, from the CSV files in `root`. Empty for any other layout."""
    labels: dict[int, tuple[str, str]] = {}
    for file in visible(root):
        if file.suffix.lower() == ".csv" and b"synsetid" in file.read_bytes()[:200].lower():
            import pandas

            table = pandas.read_csv(file, sep=None, engine="python", dtype=str, encoding="utf-8-sig")
            table = table.rename(columns=lambda name: name.strip().lower()).dropna(how="all")
            columns = ["id", "synsetid", "subsynsetid"]
            if not set(columns) <= set(table) or table[columns].isna().any(axis=None):
                raise DatasetError(f"each row of {file} needs an id, a synsetId and a subSynsetId")
            # A spreadsheet drops the leading zeros.
            labels |= {int(n): (a.strip().zfill(8), b.strip().zfill(8)) for n, a, b in table[columns].to_numpy()}
    return labels


def shrec_number(file: Path) -> int:
    """7 for `000007.obj` or `model_000007.obj`, and -1 for any other kind of name."""
    digits = file.stem.removeprefix("model_")
    return int(digits) if digits.isdecimal() else -1
