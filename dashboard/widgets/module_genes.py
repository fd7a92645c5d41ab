"""A module's genes: as a network, and by how often resamples select them."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from graphgonet_core.figures.module_network import module_network
from graphgonet_core.figures.modules import stability_bars
from graphgonet_core.snsvm import Module, Result
from graphgonet_core.snsvm.module import DRAWN_GENES

from . import address, browser
from .charts import show_figure
from .network import show_network
from .tables import Columns, gene_link, show_table
from .text import plain


def show_module_network(
    result: Result, module: Module, terms: pd.DataFrame, about: Mapping[str, str]
) -> None:
    size, names = len(module.genes), terms["name"][terms["enriched"]].to_dict()
    with st.container(horizontal=True, vertical_alignment="center"):
        genes = "1 gene" if size == 1 else f"{size:,} genes"
        st.markdown(f"**{genes}**, {module.connectedness:.0%} with a neighbour here.", width="stretch")
        lone_genes = st.toggle(
            "Lone genes",
            help="Also draw the genes that have no neighbour in the drawing.",
            **address.one_of("lone", [True, False]),
        )
        choices = {"all": "Mark all enriched terms"} | names
        term = st.selectbox(
            "Term to mark",
            list(choices),
            format_func=choices.__getitem__,
            disabled=not names,
            label_visibility="collapsed",
            width=340,
            **address.one_of("term", choices, title=choices.__getitem__),
        )
    marked = result.term_genes(list(names) if term == "all" else term, module.cell, module.label)
    show_network(
        module_network(module, marked.index, lone_genes=lone_genes, width=browser.width()),
        "gene-module",
        about=about,
    )
    heaviest = f" The {DRAWN_GENES} heaviest genes are drawn." if size > DRAWN_GENES else ""
    st.caption(
        f"Blue genes speak for {plain(module.label)} when they are high, and orange ones against it; darker means a "
        f"heavier weight. Gold-edged diamonds belong to an enriched term.{heaviest}"
    )


def show_genes(result: Result, module: Module, about: Mapping[str, str]) -> None:
    st.header("How often each gene is selected")
    st.markdown(
        f"**{len(module.stable_genes):,} of the {len(module.genes):,} genes** are selected in at least half of "
        f"{result.about.resamples} resamples of the cohort. These overlap, so a new cohort would repeat fewer."
    )
    left, right = st.columns(2)
    with left:
        show_figure(
            stability_bars(result, module.cell, module.label),
            result.stability(module.cell, module.label),
            "module-genes",
            title="How often each gene is selected",
            about=about,
        )
    columns: Columns = {
        "Gene": lambda gene: gene_link(gene.symbol),
        "Weight": lambda gene: f"{gene.weight:+.4f}",
        "Selected": lambda gene: f"{gene.frequency:.0%}",
    }
    with right:
        show_table(module.genes, columns, "genes", rows=12)
