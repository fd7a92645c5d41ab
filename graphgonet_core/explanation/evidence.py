"""Why a class got its score: a few terms, the rest, and the bias."""

from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np
import pandas as pd

from graphgonet_core.model.predictor import Prediction
from graphgonet_core.model.trained import TrainedModel

Direction = Literal["higher", "lower", "mixed", "unmeasured"]
SAME_GENES = 0.8  # the cosine between two terms' gene contributions above which they are grouped
ONE_GENE = 0.5


@dataclass(frozen=True)
class TermEvidence:
    """One term's part in a score."""

    id: str
    name: str
    relevance: float  # the mean over all members, with 0 from those that did not select the term
    support: float  # the share of members that selected it
    spread: float  # the standard deviation of its relevance over all members
    direction: Direction  # of its driving genes, against the training cohort's mean
    genes: tuple[str, ...]  # up to five measured driving genes, strongest first; one for a marker gene
    top_gene_share: float  # of all that genes give to the term's activation, the part of genes[0]
    group: str  # the id of the most relevant term that is driven by the same genes; its own if there is none

    @property
    def one_gene(self) -> bool:
        """Whether the term is in effect one marker gene."""
        return self.top_gene_share >= ONE_GENE

    @property
    def in_words(self) -> str:
        """What the genes do. It never says that the process is active: a term's genes include its inhibitors."""
        if self.direction == "unmeasured":
            return "Its genes are not in the file, and were estimated from the others."
        if self.one_gene:
            return f"Mostly one gene, {self.genes[0]}, which is {self.direction} than in the training cohort."
        how = "part higher, part lower" if self.direction == "mixed" else self.direction
        return f"Its driving genes ({', '.join(self.genes)}) are {how} than in the training cohort."


@dataclass(frozen=True)
class Evidence:
    """score = bias + other_terms + the sum of the terms' relevances.

    The score is the ensemble's for `target`, less that for `versus` if there is one. `against` is the share of
    all terms' absolute relevance that is negative.
    """

    target: str
    versus: str | None
    score: float
    bias: float
    other_terms: float
    against: float
    terms: tuple[TermEvidence, ...]  # by falling absolute relevance

    @property
    def groups(self) -> list[tuple[TermEvidence, ...]]:
        """The terms, gathered under their leading term, by falling absolute total."""
        leaders = dict.fromkeys(term.group for term in self.terms)
        groups = [tuple(term for term in self.terms if term.group == leader) for leader in leaders]
        return sorted(groups, key=lambda group: -abs(sum(term.relevance for term in group)))

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame([asdict(term) for term in self.terms]).set_index("id")


def find_evidence(
    model: TrainedModel, prediction: Prediction, target: str, versus: str | None, bars: int
) -> Evidence:
    """List terms by falling absolute relevance until they make `bars` groups, or twice as many terms."""
    selection = prediction.selection
    contrast, ensemble = model.contrast(target, versus), model.ensemble
    kept, parts = selection.terms.ravel(), (ensemble.relevances(selection) @ contrast).ravel()
    support, mean, square = (np.bincount(kept, values) / len(ensemble) for values in (None, parts, parts**2))
    used = np.flatnonzero(support)
    top = used[np.argsort(-abs(mean[used]), kind="stable")[: 2 * bars]]
    genes, _ = ensemble.trace(prediction.placement.x, selection, top)
    involved = np.flatnonzero(genes.any(axis=0))
    genes = genes[:, involved]
    leaders = _leaders(genes, mean[top], bars)
    ids, names = (model.graph.terms.index.to_numpy()[top], model.graph.terms["name"].to_numpy()[top])
    terms = tuple(
        TermEvidence(
            ids[row],
            names[row],
            float(mean[term]),
            float(support[term]),
            float(np.sqrt(max(square[term] - mean[term] ** 2, 0))),
            *_drivers(model, prediction, involved, genes[row]),
            group=ids[leader],
        )
        for row, (term, leader) in enumerate(zip(top, leaders, strict=False))
    )
    bias, against = (
        ensemble.bias.mean(axis=0) @ contrast,
        abs(mean[mean < 0].sum()) / max(abs(mean).sum(), 1e-12),
    )
    others = mean.sum() - mean[top[: len(terms)]].sum()
    return Evidence(
        target, versus, float(bias + mean.sum()), float(bias), float(others), float(against), terms
    )


def _leaders(genes: np.ndarray, relevances: np.ndarray, bars: int) -> list[int]:
    """For each term in turn, the first leader that points the same way and has the same genes behind it."""
    products = genes @ genes.T
    sizes = np.sqrt(np.maximum(products.diagonal(), 1e-30))
    alike = (products >= SAME_GENES * np.outer(sizes, sizes)) & (np.outer(relevances, relevances) > 0)
    leaders: list[int] = []
    for row in range(len(genes)):
        leader = next((leader for leader in leaders if alike[row, leader]), row)
        if leader == row and len(set(leaders)) == bars:
            break
        leaders.append(leader)
    return leaders


def _drivers(
    model: TrainedModel, prediction: Prediction, features: np.ndarray, parts: np.ndarray
) -> tuple[Direction, tuple[str, ...], float]:
    placement, own = prediction.placement, np.flatnonzero(parts)
    features, sizes = features[own], abs(parts[own])
    measured = sizes * placement.measured[features]
    if not measured.any():
        return "unmeasured", (), 0.0
    # Several probe sets may stand for one gene.
    gene, symbols = pd.factorize(model.symbols[features])
    strength, rise = np.bincount(gene, measured), np.bincount(gene, measured * placement.x[features])
    strongest = np.argsort(-strength, kind="stable")[:5]
    share = float(strength.max() / sizes.sum())
    strongest = strongest[:1] if share >= ONE_GENE else strongest[strength[strongest] >= 0.2 * strength.max()]
    higher = rise[strongest] > 0
    direction: Direction = "higher" if higher.all() else "mixed" if higher.any() else "lower"
    return direction, tuple(symbols[strongest]), share
