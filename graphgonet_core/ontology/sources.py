"""Where a term comes from, and where to read about it."""

import re
from typing import NamedTuple

import pandas as pd

GO, CELL_TYPE = "GO", "Cell type"


class _Source(NamedTuple):
    name: str
    ids: str  # a pattern
    page: str | None  # with {} for the id


_SOURCES = (
    _Source(GO, r"GO:\d{7}", "https://amigo.geneontology.org/amigo/term/{}"),
    _Source("Reactome", r"R-[A-Z]{3}-\d+", "https://reactome.org/content/detail/{}"),
    _Source(CELL_TYPE, r"CELL:[a-z\d-]+", None),
    _Source("Hallmark", r"HALLMARK_[A-Z\d_]+", "https://www.gsea-msigdb.org/gsea/msigdb/cards/{}"),
    _Source("Hallmark", r"HALLMARK:[a-z]+", None),  # our own groups of them
)


def with_sources(terms: pd.DataFrame, otherwise: str) -> pd.DataFrame:
    """A table of terms with a `source` column. Where it has none, the ids tell, or else it is `otherwise`."""
    if "source" in terms:
        return terms
    sources = pd.Series(otherwise, terms.index)
    for source in _SOURCES:
        sources[terms.index.astype(str).str.fullmatch(source.ids)] = source.name
    return terms.assign(source=sources)


def term_url(term_id: str) -> str | None:
    """The term's page at AmiGO, Reactome or MSigDB, or None if it has none.

    >>> term_url("GO:0042438")
    'https://amigo.geneontology.org/amigo/term/GO:0042438'
    """
    page = next((source.page for source in _SOURCES if re.fullmatch(source.ids, term_id)), None)
    return page and page.format(term_id)
