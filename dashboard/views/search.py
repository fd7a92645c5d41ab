"""The search page: a term or gene, and what the model does with it. Other pages open their terms here."""

from typing import Any

import pandas as pd
import streamlit as st

from graphgonet_core.api import Model
from graphgonet_core.errors import InputError
from graphgonet_core.figures.frequencies import frequency_figure
from graphgonet_core.interpretation.frequencies import Frequencies, term_classes, term_totals
from graphgonet_core.interpretation.search import MAX_QUERY, GeneMatch, search, surroundings
from graphgonet_core.ontology.terms import term_url

from ..widgets.charts import show_figure
from ..widgets.models import current_model
from ..widgets.text import plain

_BOX, _CHOSEN, _ADDRESS = "search-box", "search-chosen", "search-address"


def page() -> None:
    model = current_model()
    st.title("Search")
    _follow_address()
    query = st.text_input(
        "Term name, term id or gene",
        key=_BOX,
        max_chars=MAX_QUERY,
        type="search",
        placeholder="melanin, GO:0042438 or TYR",
    )
    if not query.strip():
        _set_address()
        st.markdown("Or start from the terms that this model selects most often:")
        _term_table(term_totals(model).nlargest(10, "selections"), "frequent", _BOX)
        return
    try:
        matches = search(model, query)
    except InputError as error:
        _set_address()
        st.info(plain(error))
        return
    gene, terms = matches.gene, matches.terms
    if gene and len(terms):
        choices = [f"The gene {plain(gene.symbol)}", f"Matching terms ({len(terms):,})"]
        if st.radio("Show", choices, horizontal=True, label_visibility="collapsed") != choices[0]:
            gene = None
    if gene:
        terms = gene.terms
        _gene(gene)
    elif len(terms) > 1:
        st.markdown(f"{len(terms):,} terms match. Click one to open it below.")
    elif terms.empty:
        st.info(
            "No term or gene matches. Try fewer words, the start of a word, or the gene's official symbol."
        )
    if (gene and len(terms)) or len(terms) > 1:
        _term_table(terms, "matches", _CHOSEN, rows=5)
    chosen = st.session_state.get(_CHOSEN)
    chosen = chosen if chosen in terms.index else next(iter(terms.index), None)
    # Only what was found goes into the address, and never what was typed.
    _set_address(gene=gene.symbol if gene else None, term=chosen)
    if chosen:
        _term(model, chosen)
    # A click on a neighbour far down the page is a new search, which should be read from the top.
    scroll = f'<script>/* {hash(query)} */ document.querySelector("h1").scrollIntoView({{block: "center"}})</script>'
    st.html(scroll, unsafe_allow_javascript=True)


def class_title(model: Model, label: str) -> str:
    name = model.card.class_names[label]
    return name if name == label else f"{name} ({label})"


def open_clicked_term(event: Any, terms: pd.DataFrame) -> None:
    """Go to this page if a figure with a point for each row of `terms` was clicked."""
    if points := event.selection.point_indices:
        st.switch_page(st.Page(page, url_path="search"), query_params={"term": terms.index[points[0]]})


def explain_controls(model: Model, frequencies: Frequencies) -> None:
    """The caption of a `frequency_figure`."""
    text = "Mean |relevance| is how far the term moved the class's score when it was selected. "
    if frequencies.controlled:
        above = frequencies.table["above_controls"]
        text += (
            f"★ marks the {above.sum()} of {len(above)} that exceed every control. A control is a member trained on "
            f"shuffled labels, its count scaled to the whole ensemble; this model had {model.card.controls}. "
            "Without a star, a count may owe nothing to the labels. This is no test of significance."
        )
    else:
        text += "This model was trained without shuffled-label controls."
    st.caption(text)


def _gene(gene: GeneMatch) -> None:
    title = f"**{plain(gene.symbol)}** ({plain(gene.name)})"
    if gene.terms.empty:
        st.info(
            f"{title} is not among this model's inputs. The training data did not measure it, it is annotated to "
            "none of the graph's terms, or training left it out."
        )
    else:
        direct = gene.terms["direct"].sum()
        st.markdown(
            f"{title} feeds {len(gene.terms)} terms, {direct} of them directly. Click one to open it below."
        )


def _term(model: Model, term_id: str) -> None:
    term, classes = surroundings(model, term_id), term_classes(model, term_id)
    st.header(plain(term.name), anchor=False)
    url = term_url(term_id)
    st.markdown(f"{f'[{term_id}]({url})' if url else plain(term_id)} · {plain(term.definition)}")
    first, used = classes.table.iloc[0], (classes.table["selections"] > 0).sum()
    if used:
        st.markdown(
            f"It is selected most often for **{plain(first['name'])}**, in {first.share:.1%} of the chances "
            f"(members × test samples), and at least once for {used} of {len(classes.table)} classes."
        )
        show_figure(frequency_figure(classes), classes.table, "term-by-class")
        explain_controls(model, classes)
    else:
        st.markdown("No member selected this term for any test sample. It can still feed its parents.")

    for title, terms in [("Parents", term.parents), ("Children", term.children)]:
        if len(terms):
            st.subheader(title, anchor=False)
            _term_table(terms, title, _BOX, rows=6)
    st.subheader(f"Genes ({term.genes['symbol'].nunique():,})", anchor=False)
    columns = {
        "symbol": _button("Gene", term.genes["symbol"], "genes", _BOX, width=110),
        **({"feature": "Probe set"} if not term.genes.index.isin(model.genes["gene"]).all() else {}),
        "name": st.column_config.Column("Name", width="medium"),
        "highest": st.column_config.Column("Highest in", help="The class with the highest mean in training"),
        "level": st.column_config.NumberColumn(
            "Level", format="%+.1f", help="That mean, in scaled units above the cohort's mean"
        ),
        "direct": st.column_config.Column(
            "Direct", help="Linked to this term itself, not only through a child"
        ),
    }
    st.dataframe(term.genes.reset_index(), column_order=list(columns), column_config=columns, hide_index=True)


def _term_table(terms: pd.DataFrame, key: str, target: str, rows: int = 10) -> None:
    columns = {
        "name": _button("Term", terms.index.to_series(), key, target, width=290),
        "id": "Id",
        "selections": st.column_config.NumberColumn(
            "Selections", format="localized", help="Over all members and test samples"
        ),
        "genes": st.column_config.NumberColumn("Genes", format="localized"),
        "direct": st.column_config.Column("Direct", help="The gene is linked to this term itself"),
    }
    height = 38 + 35 * min(rows, len(terms))
    st.dataframe(
        terms.reset_index(), column_order=list(columns), column_config=columns, hide_index=True, height=height
    )


def _button(label: str, values: pd.Series, key: str, target: str, width: Any) -> Any:
    """A column whose cells put their row of `values` into the session's `target`."""
    key = f"search-{key}"

    def choose() -> None:
        st.session_state[target] = values.iloc[st.session_state[key].row]

    return st.column_config.ButtonColumn(
        label, width=width, alignment="left", type="tertiary", on_click=choose, key=key
    )


def _address() -> tuple[str | None, str | None]:
    return st.query_params.get("gene"), st.query_params.get("term")


def _follow_address() -> None:
    """Fill the box from a link, or after the browser's Back button."""
    gene, term = _address()
    if _BOX not in st.session_state or (gene, term) != st.session_state.get(_ADDRESS):
        st.session_state.update(
            {_BOX: (gene or term or "")[:MAX_QUERY], _CHOSEN: term, _ADDRESS: (gene, term)}
        )


def _set_address(gene: str | None = None, term: str | None = None) -> None:
    if (gene, term) != _address():
        others = {name: value for name, value in st.query_params.items() if name not in {"gene", "term"}}
        st.query_params.from_dict(
            others | {name: value for name, value in [("gene", gene), ("term", term)] if value}
        )
    st.session_state[_ADDRESS] = gene, term
