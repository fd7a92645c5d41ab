"""Small pieces of layout that the patient page's parts share."""

from collections.abc import Mapping
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from graphgonet_core.reports.html import part_html, parts_css

STYLE = f"<style>{parts_css()}{Path(__file__).with_suffix('.css').read_text(encoding='utf-8')}</style>"


def row(name: str, count: int) -> list[DeltaGenerator]:
    """Columns that wrap when the page is narrow. Streamlit's own look only at the window's width."""
    outer = st.container(key=f"row-{name}", horizontal=True, gap="medium")
    return [outer.container(gap="xsmall") for _ in range(count)]


def show_part(part: object) -> None:
    """One of `reports.parts`, as the HTML report draws it."""
    st.html(part_html(part))


def show_facts(facts: Mapping[str, str]) -> None:
    show_part(facts)
