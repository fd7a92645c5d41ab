"""One term, opened: its genes, and the child terms that feed it."""

import streamlit as st

from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import term_wording
from graphgonet_core.figures.patient import gene_chart
from graphgonet_core.model.headings import small_print
from graphgonet_core.ontology.sources import term_url

from ..charts import show_figure
from ..text import plain
from .layout import row, show_facts

GENES, CHILDREN = 12, 6


def open_term(explanation: Explanation, term_id: str, versus: str | None) -> None:
    _dialog(explanation, [term_id], versus)


@st.dialog("The genes behind a term", width="large")
def _dialog(explanation: Explanation, trail: list[str], versus: str | None) -> None:
    """`trail` holds the terms opened so far. It is the same list for as long as the dialog stays open."""
    model, detail = explanation.model, explanation.term(trail[-1], versus=versus)
    terms = (explanation.why(versus=versus) if versus else explanation.evidence).terms
    own = next((term for term in terms if term.id == detail.id), None)
    if len(trail) > 1:
        st.button(
            "Back", on_click=trail.__delitem__, args=[-1], icon=":material/arrow_back:", type="tertiary"
        )
    url = term_url(detail.id)
    link = f"[{plain(detail.id)}]({url})" if url else plain(detail.id)
    st.markdown(f"**{plain(detail.heading.strip())}**")
    source = plain(small_print(detail.name, detail.supported, detail.source))
    st.caption(f"{source} ({link}). {plain(detail.definition)}")
    words, genes = row("term", 2)
    with words:
        if own:
            st.write(plain(own.in_words))
        if not detail.supported:
            st.write(term_wording.UNSUPPORTED)
        show_facts(term_wording.term_facts(model, detail))
        if alike := [term for term in terms if own and term.group == own.group and term is not own]:
            st.markdown("**Driven by the same genes**")
            for term in alike:
                _show_way_to(trail, "alike", term.id, f"{term.heading} ({term.relevance:+.2f})")
        if len(detail.children):
            st.markdown("**Child terms that feed it**, with their share")
            for child in detail.children.head(CHILDREN).itertuples():
                _show_way_to(trail, "child", child.Index, f"{child.name} ({child.share:.0%})")
    with genes:
        names = term_wording.range_names(model, detail.target, versus)
        show_figure(
            gene_chart(detail.genes.head(GENES), names=names),
            detail.genes.rename_axis("feature"),
            "term-genes",
        )
    st.caption(
        f"A percentage is a gene's share of the term's input. {plain(term_wording.genes_key(model, versus))}"
    )


def _show_way_to(trail: list[str], kind: str, term_id: str, text: str) -> None:
    st.button(plain(text), f"{kind}-{term_id}", on_click=trail.append, args=[term_id], size="small")
