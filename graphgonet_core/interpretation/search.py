"""Finding a model's terms by name, id or gene, and what surrounds a term in its graph."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.genes.table import gene_table, resolve_genes
from graphgonet_core.interpretation.frequencies import term_totals
from graphgonet_core.model.trained import TrainedModel

MAX_QUERY = 300  # characters
_GO_ID = re.compile(r"(?:\bGO[:_ ]*|^(?=0\d{6}$))(\d{1,7})\b", re.IGNORECASE)
# The ontologies spell in American.
_SPELLINGS = {
    "our": "or",
    "ae": "e",
    "oe": "e",
    "lling": "ling",
    "isation": "ization",
    "sulph": "sulf",
    "fibre": "fiber",
}


@dataclass(frozen=True, eq=False)
class GeneMatch:
    """`terms` are the rows of `term_totals` that the gene reaches, those with a `direct` link first.

    There are none if the gene is not among the model's inputs.
    """

    id: str  # Entrez
    symbol: str
    name: str
    terms: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Matches:
    """`terms` are rows of `term_totals`, best first. A query such as "TYR" can name a `gene` as well."""

    terms: pd.DataFrame
    gene: GeneMatch | None = None


@dataclass(frozen=True, eq=False)
class Surroundings:
    """`parents` and `children` are rows of `term_totals`.

    `genes` has the `symbol` and `name` of each input at or below the term, whether its link is `direct`, and
    the class that it is `highest` in, with that class's mean `level` in standardised units.
    """

    id: str
    name: str
    definition: str
    genes: pd.DataFrame
    parents: pd.DataFrame
    children: pd.DataFrame


def search(model: TrainedModel, query: str) -> Matches:
    """Look for a term's id, then for a gene or probe set and for all the words in names, then in definitions."""
    if len(query := " ".join(query.split()).strip("\"'")) > MAX_QUERY:
        raise InputError(f"A search can be {MAX_QUERY} characters long.")
    totals, number = term_totals(model), _GO_ID.search(query)
    term_id = f"GO:{number[1]:0>7}" if number else query
    if (same := totals.index.str.casefold().isin([term_id.casefold(), query.casefold()])).any():
        return Matches(totals[same])
    if number:
        raise InputError(
            f"{term_id} is not in this model's graph ({model.card.ontology}, {model.card.ontology_version}). "
            f"A term with fewer than {model.card.recipe.min_genes} of the model's genes is merged into its "
            "parents, so try a broader term, or its name."
        )
    gene, found = _gene(model, query, totals), _containing(totals["name"], query)
    if not found.any() and gene is None:
        found = _containing(model.graph.terms["definition"], query)
    terms = _by_use(totals[found])
    exact = terms["name"].str.casefold().to_numpy() == query.casefold()
    return Matches(terms.iloc[np.argsort(~exact, kind="stable")], gene)


def surroundings(model: TrainedModel, term_id: str) -> Surroundings:
    graph, term, totals = model.graph, model.term_number(term_id), term_totals(model)
    features = graph.features_below(term)
    levels = model.class_expression["mean"][:, features].astype(float)
    genes = pd.DataFrame(
        {
            "symbol": model.symbols[features],
            "name": gene_table()["name"].reindex(model.genes["gene"].iloc[features]).to_numpy(),
            "direct": np.isin(features, graph.links[term]),
            "highest": np.array(list(model.card.class_names.values()))[levels.argmax(axis=0)],
            "level": levels.max(axis=0),
        },
        index=graph.features[features].rename("feature"),
    )
    parents, children = (_by_use(totals.iloc[edges[term]]) for edges in (graph.parents, graph.children))
    name, definition = graph.terms.iloc[term][["name", "definition"]]
    return Surroundings(
        term_id, name, definition, genes.sort_values("level", ascending=False), parents, children
    )


def _gene(model: TrainedModel, query: str, totals: pd.DataFrame) -> GeneMatch | None:
    graph, genes = model.graph, model.genes["gene"]
    gene = genes.get(query) or genes.get(query.lower()) or resolve_genes([query])[0]
    if gene not in gene_table().index:
        return None
    direct = np.unique(graph.links.rows[(genes == gene).to_numpy()[graph.links.members]])
    reached = sorted(set().union(*(graph.parents.reachable(int(term)) for term in direct)))
    terms = _by_use(totals.iloc[reached].assign(direct=np.isin(reached, direct)))
    symbol, name = gene_table().loc[gene, ["symbol", "name"]]
    return GeneMatch(gene, symbol, name, terms.sort_values("direct", ascending=False, kind="stable"))


def _containing(texts: pd.Series, query: str) -> np.ndarray:
    """Which texts hold every word. A word of one or two letters, as in "B cell", must stand alone."""
    words = set(re.findall(r"\w+", query.lower()))
    found = np.full(len(texts), bool(words))
    for word in words:
        american = re.sub("|".join(_SPELLINGS), lambda british: _SPELLINGS[british[0]], word)
        pattern = f"{word}|{american}" if len(word) > 2 else rf"\b{word}\b"
        found[found] = texts[found].str.contains(pattern, case=False, na=False)
    return found


def _by_use(terms: pd.DataFrame) -> pd.DataFrame:
    return terms.sort_values(["selections", "genes"], ascending=[False, True])
