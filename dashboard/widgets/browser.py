"""The script and styles that every page shares, and the one thing that the script reports: the page's width."""

from pathlib import Path

import streamlit as st

# In pixels, as in figures/widths.py, which would bring pandas into the server's start. Figures are drawn alike
# from `WIDE` up, so a desktop's page needs no second run.
WIDE, NARROW = 850, 550

_component = st.components.v2.component(
    "browser",
    js=Path(__file__).with_suffix(".js").read_text(encoding="utf-8"),
    css=Path(__file__).with_suffix(".css").read_text(encoding="utf-8"),
    isolate_styles=False,
)


def attach() -> None:
    """Call this once in a run, at the top of the page."""

    def note_width() -> None:
        st.session_state["page-width"] = st.session_state["browser"].get("width") or width()

    _component(key="browser", data={"width": width(), "wide": WIDE}, on_width_change=note_width)


def width() -> int:
    """The pixels that a figure has, rounded down to a multiple of 50, and `WIDE` at most."""
    return int(st.session_state.get("page-width", WIDE))
