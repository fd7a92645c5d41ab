"""The one way a page shows a figure."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from graphgonet_core.figures.style import plotly_text
from graphgonet_core.io.export import csv_bytes

from . import address
from .text import plain

_CONFIG = {"showSendToCloud": False, "displaylogo": False, "modeBarButtons": [["zoom2d", "resetScale2d"]]}


def show_figure(
    figure: go.Figure,
    numbers: pd.DataFrame,
    name: str,
    *,
    title: str = "",
    about: Mapping[str, str] = {},
    note: str = "",
    terms: pd.Series | None = None,
    on_select: Any = "ignore",
) -> Any:
    """Draw `figure` above one small menu, from which it downloads as SVG or PNG and its `numbers` as CSV.

    Args:
        name: its key, and the start of its files' names.
        title: the heading of a downloaded image, and what a screen reader says. By default `name` in words.
        about: what it shows, such as `{"class": ..., "model": ...}`. Each value goes into the files' names,
            under an image's heading, and into a column of the CSV.
        note: what a reader of a download needs to know, such as the meaning of a star.
        terms: the headings of its rows, by term id. A click on a row, or a second menu, opens the term's page.
        on_select: as for `st.plotly_chart`, whose result is returned. Not together with `terms`.
    """
    title = title or name.replace("-", " ").capitalize()
    if terms is not None:
        on_select = lambda: _open_clicked_term(name, terms)  # noqa: E731
    with st.container(key=f"figure-{name}", gap=None):
        event = st.plotly_chart(
            figure, key=name, on_select=on_select, selection_mode="points", config=_CONFIG, alt=title
        )
        with st.container(key=f"figure-tools-{name}", horizontal=True, horizontal_alignment="right"):
            if terms is not None:
                _term_menu(name, terms)
            with st.popover("Download", type="tertiary"), st.container(gap=None):
                _image_buttons(name, title, about, note)
                table_download("Numbers (CSV)", numbers, name, about, note)
    return event


def table_download(
    label: str, table: pd.DataFrame, name: str, about: Mapping[str, str], note: str = ""
) -> None:
    """A quiet button for `table` as CSV. The other arguments are those of `show_figure`."""
    columns = {**about, "note": note} if note else dict(about)
    # Streamlit tells large downloads apart by their name and a few slices only.
    digest = int(pd.util.hash_pandas_object(table, categorize=False).sum()) % 2**32
    st.download_button(
        label,
        # Joined, not assigned: the table may have a column of the same name.
        lambda: csv_bytes(pd.concat([table, pd.DataFrame(columns, table.index)], axis=1)),
        f"{file_name(name, about)}_{digest:08x}.csv",
        "text/csv",
        key=f"csv-{name}",
        on_click="ignore",
        type="tertiary",
    )


def _open_clicked_term(name: str, terms: pd.Series) -> None:
    rows = {plotly_text(term): term for term in terms.index}
    for point in st.session_state[name]["selection"]["points"]:
        address.go_to("search", term=rows[point["y"]])


def _term_menu(name: str, terms: pd.Series) -> None:
    key = f"open-{name}"
    # A menu tells its options apart by their text, and two terms can share a heading.
    labels = terms.where(~terms.duplicated(keep=False), terms + " (" + terms.index + ")")
    st.menu_button(
        "Open a term",
        terms.index.tolist(),
        key=key,
        type="tertiary",
        format_func=lambda term: plain(labels[term]),
        on_click=lambda: address.go_to("search", term=st.session_state[key]),
    )


def file_name(name: str, about: Mapping[str, str]) -> str:
    """A download's name without its ending: `name`, then what it is `about`."""
    parts = (re.sub(r"\W+", "-", value.lower())[:50].strip("-") for value in about.values())
    return "_".join([name, *filter(None, parts)])


def _image_buttons(name: str, title: str, about: Mapping[str, str], note: str) -> None:
    """`saveFigure` in browser.js answers them."""
    facts = " ".join(f"{fact.capitalize()}: {value}." for fact, value in about.items())
    subtitle = "<br>".join(plotly_text(line, 115, 4) for line in (facts, note) if line)
    data = {
        "figure": name,
        "file": file_name(name, about),
        "title": plotly_text(title),
        "subtitle": subtitle,
    }
    attributes = " ".join(f'data-{key}="{escape(value)}"' for key, value in data.items())
    st.html(
        f'<div class="save-figure" {attributes}><button data-format="svg">Image (SVG)</button>'
        '<button data-format="png">Image (PNG)</button></div>'
    )
