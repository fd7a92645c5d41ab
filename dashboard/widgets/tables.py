"""A table of text and links. Unlike `st.dataframe` it wraps its text, fits a phone, and works by keyboard."""

from collections.abc import Callable, Mapping
from html import escape
from numbers import Integral, Real
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from . import address

_PHONE_COLUMNS = 6  # text counts twice. On a phone, each row of a wider table becomes a list.

Columns = dict[str, str | Callable[[Any], object]]


class Link(NamedTuple):
    """A cell that leads to an `address.link`. One that is `below` opens further down its own page."""

    text: str
    href: str
    below: bool = False
    current: bool = False


def term_link(term_id: str, heading: str) -> Link:
    return Link(heading, address.link("search", term=term_id))


def gene_link(symbol: str) -> Link:
    return Link(symbol, address.link("search", gene=symbol))


def show_table(
    table: pd.DataFrame,
    columns: Columns,
    name: str,
    *,
    rows: int | None = None,
) -> None:
    """Draw `table` as HTML.

    Args:
        columns: for each heading, a column of `table`, or a function from a row of `itertuples` to a cell.
            A cell is text, a number, a `Link`, or a list of these, one a line.
        name: what a screen reader calls the table, and the parameter that holds its page in the address.
        rows: the most to show at a time; by default all.
    """
    place = st.container(gap="xsmall")
    if rows and len(table) > rows:
        pages = -(-len(table) // rows)
        page = st.pagination(pages, width="stretch", **address.one_of(name, range(1, pages + 1)))
        table = table.iloc[(page - 1) * rows : page * rows]
    cells = {
        heading: table[column].tolist() if isinstance(column, str) else list(map(column, table.itertuples()))
        for heading, column in columns.items()
    }
    place.html(_html(cells, name))


def _html(cells: Mapping[str, list[Any]], name: str) -> str:
    head, columns, room = [], [], 0
    for heading, column in cells.items():
        kind = "number" if all(map(_is_figure, column)) else "text"
        room += 1 if kind == "number" else 2
        head.append(f'<th scope="col" class="{kind}">{escape(heading)}</th>')
        start = f'<td class="{kind}" data-heading="{escape(heading)}">'
        columns.append([f"{start}<span>{_cell(value)}</span></td>" for value in column])
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    style = "text-table wide" if room > _PHONE_COLUMNS else "text-table"
    return (
        f'<div class="{style}"><table aria-label="{escape(name.replace("-", " "))}">'
        f"<thead><tr>{''.join(head)}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _is_figure(value: object) -> bool:
    """Whether a cell is a number, a yes or no, or a number in words such as "+1.5" or "97%"."""
    if isinstance(value, str):
        return not value.strip("0123456789+-.,% ±")
    return isinstance(value, Real) or value is pd.NA


def _cell(value: Any) -> str:
    if isinstance(value, Link):
        view = "below" if value.below else "new"
        current = ' aria-current="true"' if value.current else ""
        return f'<a href="{escape(value.href)}" data-view="{view}"{current}>{escape(value.text)}</a>'
    if isinstance(value, list):
        return "".join(f"<div>{_cell(item)}</div>" for item in value)
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, Integral):
        return f"{value:,}"
    return "" if pd.isna(value) else escape(str(value))
