"""From a file's annotations to the links that an ontology keeps."""

import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import listing
from graphgonet_core.ontology.annotations import Annotations
from graphgonet_core.ontology.hierarchy import Hierarchy, term_key


def usable_links(
    found: Annotations, hierarchy: Hierarchy, current: Mapping[str, str], exclude: Sequence[str], file: str
) -> tuple[pd.DataFrame, list[str]]:
    """Unique (term, Entrez id) pairs, and what was left out on the way.

    `current` leads from every id's `term_key`, old or new and of any namespace, to the id in use.
    """
    links, notes = found.links, []
    terms = _each(links["term"], lambda term: current.get(term_key(term)))
    if unknown := sorted(set(links["term"][terms.isna()])):
        notes.append(
            f"Left out the genes of terms that are obsolete or not in the hierarchy: {listing(unknown, 3)}."
        )
    links = links.assign(term=terms)[terms.isin(hierarchy.terms.index)]
    if "qualifier" in links and (negated := _each(links["qualifier"], _is_negated).astype(bool)).any():
        notes.append(f"Left out {negated.sum():,} annotations qualified by NOT.")
        links = links[~negated]
    if exclude and "evidence" not in links:
        raise InputError(f"{file} has no evidence codes, so none can be excluded.")
    for code in exclude:
        excluded = links["evidence"].str.strip().str.upper() == code.strip().upper()
        notes.append(f"Left out {excluded.sum():,} annotations with evidence {code.upper()}.")
        links = links[~excluded]
    genes = _each(links["gene"], str.strip) if found.entrez is None else links["gene"].map(found.entrez)
    if unknown := sorted({name.strip() for name in links["gene"][genes.isna()]}):
        notes.append(f"Left out names that are not one human gene's: {listing(unknown, 3)}.")
    links = pd.DataFrame({"term": links["term"], "gene": genes}).dropna().drop_duplicates()
    if links.empty:
        raise InputError(" ".join([f"{file} gives no human gene to any term of {hierarchy.name}.", *notes]))
    return links.sort_values(["term", "gene"], ignore_index=True), notes


def _each(column: pd.Series, function: Callable[[str], object]) -> pd.Series:
    """Apply a function once for each distinct value."""
    codes, values = pd.factorize(column)
    return pd.Series(np.array([function(value) for value in values], dtype=object)[codes], column.index)


def _is_negated(qualifier: str) -> bool:
    return re.search(r"\bNOT\b", qualifier, re.IGNORECASE) is not None
