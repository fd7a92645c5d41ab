"""The search page: a term or gene, and what the model does with it. Other pages open their terms here.

Its address has what was found (`match`, `gene`, `term`), and never what was typed.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from graphgonet_core.api import Model
from graphgonet_core.errors import InputError
from graphgonet_core.figures.frequencies import STAR_KEY, frequency_figure
from graphgonet_core.interpretation.bookmarks import bookmark, recall
from graphgonet_core.interpretation.frequencies import Frequencies, term_classes, term_totals
from graphgonet_core.interpretation.search import MAX_QUERY, GeneMatch, Matches, gene_terms, search
from graphgonet_core.interpretation.surroundings import Surroundings, by_use, surroundings
from graphgonet_core.ontology.sources import term_url

from ..widgets import address, browser, results
from ..widgets.charts import show_figure, table_download
from ..widgets.models import current_model
from ..widgets.tables import Columns, Link, gene_link, show_table, term_link
from ..widgets.text import plain

_BOX, _TYPED = "search-box", "search-typed"
_SUBJECTS = ("match", "gene", "term")  # the first that the address has is what was searched for
_OF_A_TERM = ("term", "parents", "children", "genes")
_OF_A_LIST = ("gene", "terms", "named-genes", *_OF_A_TERM)


def page() -> None:
    model = current_model()
    results.show_title("Search", model)
    results.warn_of_chance(model)
    query = _ask(model)
    if not query:
        st.markdown("Or start from the terms that this model selects most often:")
        _show_terms(by_use(term_totals(model)).head(10), "frequent-terms", _as_new_search)
        return
    try:
        matches = search(model, query)
    except InputError as error:
        st.info(plain(error))
        return
    if matches.terms.empty and matches.genes.empty:
        st.info(
            "No term or gene matches. Try fewer words, the start of a word, or the gene's official symbol."
        )
    elif _choose_list(matches) == "genes":
        _show_genes(model, matches)
    else:
        if len(matches.terms) > 1:
            st.markdown(f"{len(matches.terms):,} terms match. Choose one to open it below.")
        _show_one_of(model, matches.terms)


def _ask(model: Model) -> str:
    """Show the box, and give the query that the address stands for."""
    typed = st.session_state.setdefault(_TYPED, {})  # the visitor's own words, by what they found
    if address.is_exact():
        typed.pop(None, None)
    subject = next(((name, text) for name in _SUBJECTS if (text := address.read(name))), None)
    query = _query_of(model, *subject) if subject else ""
    words = typed.get(subject, query)
    st.session_state[_BOX] = words  # in every run, as for the controls in `address`

    def find() -> None:
        found = {}
        with suppress(InputError):  # the page then searches again, and says what is wrong
            found = bookmark(model, st.session_state[_BOX])
        typed[next(iter(found.items()), None)] = st.session_state[_BOX]
        address.update(**dict.fromkeys(["match", "show", *_OF_A_LIST]) | found)

    st.text_input(
        "Term, gene or id",
        key=_BOX,
        max_chars=MAX_QUERY,
        type="search",
        placeholder="apoptosis, p16 or GO:0042438",
        on_change=find,
    )
    if subject and not words:
        st.warning("The link is to a search that this model cannot repeat.")
    return query or str(words.strip())


def _query_of(model: Model, parameter: str, text: str) -> str:
    return recall(model, text) if parameter == "match" else text[:MAX_QUERY]


def _choose_list(matches: Matches) -> str:
    """Which list to show: "genes" or "terms". If there are both, the visitor chooses."""
    first = "genes" if matches.genes_first else "terms"
    if matches.genes.empty or matches.terms.empty:
        return first
    best = matches.genes.iloc[0]
    genes = f"Matching genes ({len(matches.genes):,})"
    if len(matches.genes) == 1:
        genes = f"The gene {plain(best.symbol)}"
    titles = {"genes": genes, "terms": f"Matching terms ({len(matches.terms):,})"}
    # A gene that was found by its symbol is the subject of the address, and must stay there.
    resets = [name for name in _OF_A_LIST if name != "gene" or address.read("match")]
    tied = address.one_of("show", titles, default=first, resets=resets)
    chosen = st.radio(
        "Show", list(titles), format_func=titles.get, horizontal=True, label_visibility="collapsed", **tied
    )
    if chosen == "terms" and best.matched == "alias":
        st.markdown(_aliases(matches.genes))
    return str(chosen)


def _aliases(genes: pd.DataFrame) -> str:
    aliased = genes[genes["matched"] == "alias"]
    return plain(f"{aliased['alias'].iloc[0]} is an alias of {', '.join(aliased['symbol'])}.")


def _show_genes(model: Model, matches: Matches) -> None:
    genes = matches.genes
    asked = genes.index[genes["symbol"] == address.read("gene")]
    opened = next(iter(asked), genes.index[0] if matches.gene or len(genes) == 1 else None)
    if (genes["matched"] == "alias").any():
        st.markdown(_aliases(genes) + ("" if opened else " Choose the one that you mean."))

    def gene_cell(row: Any) -> Link:
        if not address.read("match"):
            return gene_link(row.symbol)._replace(current=row.Index == opened)
        href = address.link_here(**dict.fromkeys(["terms", *_OF_A_TERM]), gene=row.symbol)
        return Link(row.symbol, href, below=True, current=row.Index == opened)

    if len(genes) > 1:
        columns: Columns = {
            "Gene": gene_cell,
            "Name": "name",
            "Highest in": lambda row: "Not an input" if pd.isna(row.highest) else row.highest,
        }
        show_table(genes, columns, "named-genes", rows=6)
    if opened:
        _show_gene(model, gene_terms(model, opened))


def _show_gene(model: Model, gene: GeneMatch) -> None:
    title = f"**{plain(gene.symbol)}** ({plain(gene.name)})"
    if gene.terms.empty:
        st.info(
            f"{title} is not among this model's inputs. The training data did not measure it, it is annotated to "
            "none of the graph's terms, or training left it out."
        )
        return
    st.markdown(
        f"{title} feeds {len(gene.terms)} terms, {gene.direct} of them directly. Choose one to open it below."
    )
    _show_one_of(model, gene.terms)


def _show_one_of(model: Model, terms: pd.DataFrame) -> None:
    """A list of terms, and under it the one that the address names, or else the first."""
    asked = address.read("term")
    opened = asked if asked and asked in terms.index else terms.index[0]

    def term_cell(row: Any) -> Link:
        href = address.link_here(**dict.fromkeys(_OF_A_TERM) | {"term": row.Index})
        return Link(row.name, href, below=True, current=row.Index == opened)

    if len(terms) > 1:
        _show_terms(terms, "terms", term_cell, rows=6)
    _show_term(model, surroundings(model, opened))


def _show_term(model: Model, term: Surroundings) -> None:
    st.header(plain(term.name), anchor=False)
    url = term_url(term.id)
    identifier = f"[{plain(term.id)}]({url})" if url else plain(term.id)
    st.markdown(" · ".join(filter(None, [plain(term.source), identifier, plain(term.definition)])))
    about = {"term": f"{term.name} ({term.id})", "model": model.card.name}
    _show_classes(model, term_classes(model, term.id), about)
    for title, terms in [("Parents", term.parents), ("Children", term.children)]:
        if len(terms):
            st.subheader(title, anchor=False)
            _show_terms(terms, title.lower(), _as_new_search, rows=6)

    st.subheader(f"Genes ({term.gene_count:,})", anchor=False)
    columns: Columns = {
        "Gene": lambda row: gene_link(row.symbol),
        **({"Probe set": lambda row: row.Index} if term.probe_sets else {}),
        "Name": "name",
        "Highest in": "highest",
        "Level": lambda row: f"{row.level:+.1f}",
        "Direct": "direct",
    }
    show_table(term.genes, columns, "genes", rows=10)
    st.caption(
        "A gene is highest in the class with the highest mean in training. Its level is that mean, in scaled units "
        "above the cohort's. A direct gene is linked to this term itself, and not only through a child."
    )
    table_download("Download all its genes (CSV)", term.genes, "term-genes", about)


def _show_classes(model: Model, classes: Frequencies, about: dict[str, str]) -> None:
    if not classes.used:
        st.markdown("No member selected this term for any test sample. It can still feed its parents.")
        return
    first, supported = classes.table.iloc[0], classes.table["name"][classes.table["supported"]]
    support = f"in {plain(', '.join(supported))}. In any other class" if len(supported) else "in no class, so"
    st.markdown(
        f"It is selected most often for **{plain(first['name'])}**, in {first.share:.1%} of the chances "
        f"(members × test samples), and at least once for {classes.used} of {len(classes.table)} classes. "
        f"Its gene set as a whole stands out {support} it only carries a few genes, and its name is no finding."
    )
    show_figure(
        frequency_figure(classes.head(classes.used), width=browser.width()),
        classes.table,
        "term-by-class",
        title="How often the term is selected in each class",
        about=about,
        note=STAR_KEY if classes.controlled else "",
    )
    st.caption(results.frequency_key(model, classes.head(classes.used)))


def _show_terms(
    terms: pd.DataFrame, name: str, term_cell: Callable[[Any], Link], rows: int | None = None
) -> None:
    columns: Columns = {"Term": term_cell, "Source": "source", "Selections": "selections"}
    show_table(
        terms, columns | ({"Direct": "direct"} if "direct" in terms else {"Genes": "genes"}), name, rows=rows
    )


def _as_new_search(row: Any) -> Link:
    return term_link(row.Index, row.name)
