"""What a term is called on screen: its name if its gene set as a whole supports that, or else its leading genes."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.network.ensemble import Ensemble
from graphgonet_core.network.tracing import Trace, trace

LEADING_GENES, HEADING_GENES = 5, 3
ONE_GENE = 0.5  # from this share on, the strongest gene stands alone
WEAKEST = 0.2  # of the strongest gene's part
TERMS_AT_ONCE = 64


class Profiled(Protocol):
    """What is asked here of a `TrainedModel`, which heads its own top terms with this module."""

    @property
    def classes(self) -> tuple[str, ...]: ...
    @property
    def symbols(self) -> np.ndarray: ...
    @property
    def normaliser(self) -> Normaliser: ...
    @property
    def ensemble(self) -> Ensemble: ...
    def supported(self, label: str, tissue: str | None = None) -> np.ndarray: ...
    def expression_of(self, label: str, tissue: str | None = None) -> tuple[np.ndarray, np.ndarray]: ...


class LeadingGenes(NamedTuple):
    genes: tuple[str, ...]  # strongest first; none if no gene of the term was measured
    lower: tuple[str, ...]  # those of them that are below the reference
    top_share: float


def heading(name: str, supported: bool, leading: LeadingGenes) -> str:
    """The title of a term, wherever it is shown. Genes that count by being low say so.

    >>> kallikreins = LeadingGenes(("KLK3", "KLK2"), lower=(), top_share=0.4)
    >>> heading("Androgen response", True, kallikreins), heading("zymogen activation", False, kallikreins)
    ('Androgen response', 'KLK3, KLK2')
    >>> [heading("mitosis", False, LeadingGenes(("A", "B"), lower, 0.4)) for lower in [("A", "B"), ("A",)]]
    ['Low A, B', 'A (low), B']
    """
    genes = leading.genes[:HEADING_GENES]
    if supported:
        return name
    if not genes:
        return "Genes not measured"
    if set(genes) <= set(leading.lower):
        return f"Low {', '.join(genes)}"
    return ", ".join(f"{gene} (low)" if gene in leading.lower else gene for gene in genes)


def small_print(name: str, supported: bool, source: str) -> str:
    """What goes with `heading`: the term's source, and its name if the heading is not that."""
    return source if supported else f"{source}: {name}"


def rival_of(model: Profiled, label: str, versus: str | None = None) -> str | None:
    """`versus`, or the other class of a model that has two."""
    if len(model.classes) == 2:
        return model.classes[1 - model.classes.index(label)]
    return versus


def leading_genes(
    model: Profiled, traced: Trace, rises: np.ndarray, measured: np.ndarray
) -> list[LeadingGenes]:
    """For each traced term, the measured genes that give most to it.

    `rises` is each feature's standardised distance from the reference, and `measured` whether it has a value.
    """
    symbols, rises = model.symbols[traced.features], rises[traced.features]
    strength = abs(traced.weights * rises)
    whole = strength.sum(axis=1)
    strength *= measured[traced.features]
    pull = strength * rises
    if model.normaliser.kind == "probe":  # several probe sets may stand for one gene
        codes, symbols = pd.factorize(symbols)
        strength, pull = (np.array([np.bincount(codes, row) for row in rows]) for rows in (strength, pull))
    found = []
    for own_strength, own_pull, own_whole in zip(strength, pull, whole, strict=True):
        (own,) = (own_strength > 0).nonzero()
        if not len(own):
            found.append(LeadingGenes((), (), 0.0))
            continue
        own = own[np.argsort(-own_strength[own], kind="stable")[:LEADING_GENES]]
        strongest = own_strength[own[0]]
        share = float(strongest / own_whole)
        own = own[:1] if share >= ONE_GENE else own[own_strength[own] >= WEAKEST * strongest]
        found.append(LeadingGenes(tuple(symbols[own]), tuple(symbols[own[own_pull[own] <= 0]]), share))
    return found


def headings(
    model: Profiled, label: str, terms: Sequence[int] | np.ndarray, tissue: str | None = None
) -> pd.DataFrame:
    """How to show `terms`, which are positions in the graph, for a class as a whole.

    Returns:
        By term id: `name`, `source`, `supported`, the leading `genes` of the class's mean profile, `heading`
        and `small_print`.
    """
    terms = np.asarray(terms, np.int64)
    supported = model.supported(label, tissue)[terms]
    if rival := rival_of(model, label):
        supported = supported | model.supported(rival)[terms]
    profile = model.expression_of(label, tissue)[0]
    (selection,) = model.ensemble.select([profile])
    leading = []
    for start in range(0, len(terms), TERMS_AT_ONCE):
        traced = trace(model.ensemble, profile, selection, terms[start : start + TERMS_AT_ONCE])
        leading += leading_genes(model, traced, profile, np.ones(len(profile), bool))
    table = model.ensemble.graph.terms.iloc[terms][["name", "source"]].rename_axis("id")
    return table.assign(
        supported=supported,
        genes=[found.genes for found in leading],
        heading=list(map(heading, table["name"], supported, leading)),
        small_print=list(map(small_print, table["name"], supported, table["source"])),
    )
