"""Write the project's public address into the book's settings and each chapter's set-up cell."""

import re
import sys
from pathlib import Path

BOOK = Path(__file__).resolve().parents[1] / "book"
# The setting in _config.yml, the line in a chapter, and that line inside a notebook's JSON.
PLACE = re.compile(r'(?m)^(  url: "|ADDRESS = "| *"ADDRESS = \\")[^"\\]*')


def apply_address(address: str, book: Path = BOOK) -> None:
    address = address.strip().rstrip("/").removesuffix(".git")
    if not re.fullmatch(r"https://github\.com/[\w.-]+/[\w.-]+|file:///[\w./:%-]+", address):
        sys.exit(f"Colab opens notebooks from GitHub, so give URL=https://github.com/OWNER/REPOSITORY, not {address!r}")
    for path in [book / "_config.yml", *book.glob("*.py"), *book.glob("*.ipynb")]:
        path.write_text(PLACE.sub(lambda found: found[1] + address, path.read_text("utf-8")), "utf-8", newline="\n")


if __name__ == "__main__":
    apply_address(sys.argv[1])
