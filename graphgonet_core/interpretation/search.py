"""Finding a model's terms and genes by name, alias or id."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.genes.aliases import gene_names, genes_called
from graphgonet_core.genes.table import gene_table, resolve_genes
from graphgonet_core.interpretation.frequencies import term_totals
from graphgonet_core.interpretation.surroundings import by_use, highest_class
from graphgonet_core.interpretation.words import containing, pattern_of, spell_out, words_of
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.ontology.catalogue import go_catalogue

MAX_QUERY = 300  # characters
_GO_ID = re.compile(r"(?:\bGO[:_ ]*|^(?=0\d{6}$))(\d{1,7})\b", re.IGNORECASE | re.ASCII)
_FILLERS = r"\b(?:process|pathway|of|to)\b"


@dataclass(frozen=True, eq=False)
class GeneMatch:
    """A gene, by its Entrez `id`, and the terms that it feeds.

    `terms` are rows of `term_totals`, those with a `direct` link first. There are none if the gene is not
    among the model's inputs.
    """

    id: str
    symbol: str
    name: str
    terms: pd.DataFrame

    @property
    def direct(self) -> int:
        """How many of the terms it is linked to itself."""
        return int(self.terms["direct"].sum())


@dataclass(frozen=True, eq=False)
class Matches:
    """What a search found.

    Attributes:
        terms: rows of `term_totals`, best first.
        genes: by Entrez id, best first: `symbol`, `name`, the class that the gene is `highest` in (missing if it
            is not among the model's inputs), and what `matched`: its "symbol" or any id, its "name", an "alias"
            (spelt in `alias`), or "words" of its name.
        gene: the one gene that was meant, if there is no doubt.
        by_id: whether the query was the id of the one term.
    """

    terms: pd.DataFrame
    genes: pd.DataFrame
    gene: GeneMatch | None = None
    by_id: bool = False

    @property
    def genes_first(self) -> bool:
        """Whether the genes are the better answer. An alias gives way to terms, as "ERK" does."""
        return self.terms.empty or bool(self.genes["matched"].isin(["symbol", "name"]).any())


def search(model: TrainedModel, query: str) -> Matches:
    """Find the terms and genes that a person may mean by `query`.

    A term is found by its id, or by having all the words in its name, or failing that in its definition. Endings
    and British spellings do not matter. A gene is found by its symbol, any id, its name or an alias.

    Raises:
        InputError: for a GO id that is not in the model's graph, saying why, or for over 300 characters.
    """
    if len(query := " ".join(query.split()).strip("\"'")) > MAX_QUERY:
        raise InputError(f"A search can be {MAX_QUERY} characters long.", kind="limit")
    query, totals = spell_out(query), term_totals(model)
    if term := _term_with_id(model, query):
        return Matches(totals.loc[[term]], _genes(model, ""), by_id=True)
    genes = _genes(model, query)
    named = genes[genes["matched"] != "words"]
    found = containing(totals["name"], query)
    if not found.any() and named.empty:
        found = containing(model.graph.terms["definition"], query)
    certain = len(named) == 1 or (named["matched"] != "alias").any()
    return Matches(
        _best_first(totals[found], query), genes, gene_terms(model, named.index[0]) if certain else None
    )


def gene_terms(model: TrainedModel, gene: str) -> GeneMatch:
    """The terms that the gene with this Entrez id feeds, directly or through their children."""
    graph = model.graph
    is_input = (model.genes["gene"] == gene).to_numpy()
    direct = np.unique(graph.links.rows[is_input[graph.links.members]])
    reached = sorted(set().union(*(graph.parents.reachable(int(term)) for term in direct)))
    terms = by_use(term_totals(model).iloc[reached].assign(direct=np.isin(reached, direct)))
    symbol, name = gene_table().loc[gene, ["symbol", "name"]]
    return GeneMatch(gene, symbol, name, terms.sort_values("direct", ascending=False, kind="stable"))


def _term_with_id(model: TrainedModel, query: str) -> str | None:
    ids, number = model.graph.terms.index, _GO_ID.search(query)
    go_id = f"GO:{number[1]:0>7}" if number else None
    if len(same := ids[(ids == go_id) | (ids.str.casefold() == query.casefold())]):
        return str(same[0])
    if go_id is None:
        return None
    if (entry := go_catalogue().get(go_id)) and entry.id in ids:
        return entry.id
    raise InputError(_why_absent(model, go_id), kind="unknown_term")


def _why_absent(model: TrainedModel, go_id: str) -> str:
    catalogue, card = go_catalogue(), model.card
    if (entry := catalogue.get(go_id)) is None:
        return f"{go_id} is neither in this model's graph nor in the copy of the Gene Ontology here. Check the id."
    if entry.obsolete:
        return f"{go_id} ({entry.name}) is no longer used by the Gene Ontology. Search for its words instead."
    if entry.branch not in {catalogue[term].branch for term in model.graph.terms.index if term in catalogue}:
        return (
            f"{go_id} ({entry.name}) is a {entry.branch}. This model does not use that branch of the Gene "
            f"Ontology: its terms are of {card.ontology}."
        )
    return (
        f"{go_id} ({entry.name}) is not in this model's graph. A term passes its genes to its parents if it has "
        f"fewer than {card.recipe.min_genes} of the model's genes or, in the default ontology, if its name could "
        "mislead about a tissue or it only repeats a child. Try a broader term, or fewer of its words."
    )


def _best_first(terms: pd.DataFrame, query: str) -> pd.DataFrame:
    """The very name, then names with no other words, as "apoptotic process" for "apoptosis", then by use."""
    terms = by_use(terms)
    names = terms["name"].str.casefold()
    lengths = names.str.replace(_FILLERS, "", regex=True).str.count(r"\w+")
    words = words_of(re.sub(_FILLERS, "", query))
    same_words = lengths <= len(words)
    for word in words:
        same_words &= names.str.contains(rf"\b(?:{pattern_of(word)})")
    return terms.iloc[np.lexsort((~same_words, names != query.casefold()))]


def _genes(model: TrainedModel, query: str) -> pd.DataFrame:
    table, inputs = gene_table(), model.genes["gene"]
    called = genes_called(query)
    names = {gene for gene, spelling in called.items() if spelling == gene_names(gene)[0]}
    owner = inputs.get(query) or inputs.get(query.lower()) or resolve_genes([query])[0]
    is_symbol = owner in table.index and (
        owner not in called or table.at[owner, "symbol"].upper() == query.upper()
    )
    input_names = table["name"][table.index.isin(inputs)]
    # Three letters are more often a symbol than the start of a word.
    worded = input_names.index[containing(input_names, query)] if len(query) > 3 else []
    matched = {owner: "symbol"} if is_symbol else {}
    for how, genes in [("name", names), ("alias", called), ("words", worded)]:
        matched |= {gene: how for gene in genes if gene not in matched}
    found = table.loc[list(matched), ["symbol", "name"]].assign(matched=list(matched.values()))
    found["alias"] = [called[gene] if how == "alias" else None for gene, how in matched.items()]
    # Of genes that share an alias, the one that marks a class is most likely meant.
    features = np.flatnonzero(inputs.isin(found.index))
    levels = highest_class(model, features).set_axis(inputs.iloc[features]).sort_values("level")
    found = found.join(levels[~levels.index.duplicated(keep="last")])
    order = np.lexsort((-found["level"].fillna(-np.inf), pd.factorize(found["matched"])[0]))
    return found.iloc[order].drop(columns="level")
