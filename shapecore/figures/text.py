"""Tables, computed sentences and source code as notebook output. Each has a plain form for the tests."""

import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any

from IPython.display import display

Row = Mapping[str, Any]


def table(rows: Sequence[Row], caption: str) -> None:
    """Display rows with the same keys. A row whose "quoted" is true is set in italics."""
    names = [name for name in rows[0] if name != "quoted"]
    head = "".join(f'<th style="text-align: left">{escape(name)}</th>' for name in names)
    body = ""
    for row in rows:
        style = "text-align: left; font-style: italic; opacity: 0.8" if row.get("quoted") else "text-align: left"
        cells = [f"<code>{escape(row[name])}</code>" if name == "Command" else escape(str(row[name])) for name in names]
        styles = [style + "; white-space: nowrap" * ("(%)" in name) for name in names]  # an interval stays whole
        labels = [escape(name) * (row[name] != "–") for name in names]
        body += "<tr>" + "".join(map('<td style="{}" data-column="{}">{}</td>'.format, styles, labels, cells)) + "</tr>"
    # Too wide for a phone, where the book's style then sets each row as a paragraph.
    wide = max(sum(len(str(row[name])) + 3 for name in names) for row in rows) > 48
    html = (
        f'<p class="shapecore-caption">{escape(caption)}</p><div style="overflow-x: auto; margin-bottom: 1.2rem">'
        f'<table class="shapecore-table{" shapecore-long" * wide}"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )
    plain = [" | ".join(names), *(" | ".join(str(row[name]) for name in names) for row in rows), caption]
    display({"text/html": html, "text/plain": "\n".join(plain)}, raw=True)


def say(sentence: str) -> None:
    """Display a paragraph, so that the numbers in it are computed and cannot go stale."""
    display({"text/html": f"<p>{escape(sentence)}</p>", "text/plain": sentence}, raw=True)


def show_source(*functions: Callable[..., Any]) -> None:
    """Display the library's own code."""
    sources = [textwrap.dedent(inspect.getsource(getattr(each, "py_func", each))) for each in functions]
    names = ", ".join(each.__name__ for each in functions)
    display(
        {"text/markdown": "```python\n" + "\n\n".join(sources) + "```", "text/plain": f"Source of {names}"}, raw=True
    )
