"""Why a class got its score: a few terms, the rest, and the baseline."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from graphgonet_core.explanation.question import COHORT, Question
from graphgonet_core.model.headings import ONE_GENE, LeadingGenes, heading
from graphgonet_core.model.predictor import Prediction
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.ontology.sources import GO

Direction = Literal["higher", "lower", "mixed", "unmeasured"]
SAME_GENES = 0.8  # the cosine between two terms' gene contributions above which they are grouped


@dataclass(frozen=True)
class TermEvidence:
    """One term's part in a score. Show it under its `heading`."""

    id: str
    name: str
    relevance: float  # the mean over all members, with 0 from those that did not select the term
    support: float  # the share of members that selected it
    spread: float  # the standard deviation of its relevance over all members
    direction: Direction  # of `genes`, against the mean of `compared_with`
    genes: tuple[str, ...]  # up to five measured driving genes, strongest first; one for a marker gene
    top_gene_share: float  # of all that genes give to the term's activation, the part of genes[0]
    group: str  # the id of the most relevant term that is driven by the same genes; its own if there is none
    heading: str  # the name if it is `supported`, or else the first genes
    supported: bool  # whether its gene set as a whole stands out in the class, or in the rival
    source: str  # such as "GO", "Cell type" or "Hallmark"
    lower: tuple[str, ...] = ()  # those of `genes` that are lower; the others are higher
    compared_with: str = COHORT

    @property
    def one_gene(self) -> bool:
        """Whether the term is in effect one marker gene."""
        return self.top_gene_share >= ONE_GENE

    def by_direction(self, count: int | None = None) -> dict[str, list[str]]:
        """The first `count` genes under "higher" and "lower", beginning with the strongest one's side."""
        sides: dict[str, list[str]] = {}
        for gene in self.genes[:count]:
            sides.setdefault("lower" if gene in self.lower else "higher", []).append(gene)
        return sides

    @property
    def in_words(self) -> str:
        """What the genes do. It never says that the process is active: a term's genes include its inhibitors."""
        if self.direction == "unmeasured":
            return "Its genes are not in the file, and were estimated from the others."
        if self.one_gene:
            return (
                f"Mostly one gene, {self.genes[0]}, which is {self.direction} than in {self.compared_with}."
            )
        clauses = [
            f"{', '.join(genes)} {'is' if len(genes) == 1 else 'are'} {side}"
            for side, genes in self.by_direction().items()
        ]
        return f"Its leading genes: {' and '.join(clauses)} than in {self.compared_with}."


@dataclass(frozen=True)
class Evidence:
    """score = bias + other_terms + the sum of the terms' relevances.

    The score is the ensemble's for `target`, less that for `versus` if there is one. `bias` is the baseline that
    the class starts from. `against` is the share of all terms' absolute relevance that is negative.
    """

    target: str
    versus: str | None
    score: float
    bias: float
    other_terms: float
    against: float
    terms: tuple[TermEvidence, ...] = field(repr=False)  # by falling absolute relevance

    @property
    def groups(self) -> list[tuple[TermEvidence, ...]]:
        """The terms, gathered under their leading term, by falling absolute total."""
        leaders = dict.fromkeys(term.group for term in self.terms)
        groups = [tuple(term for term in self.terms if term.group == leader) for leader in leaders]
        return sorted(groups, key=lambda group: -abs(sum(term.relevance for term in group)))

    @property
    def table(self) -> pd.DataFrame:
        """A row for each term, by id, with its heading first."""
        table = pd.DataFrame([vars(term) for term in self.terms]).set_index("id")
        table.insert(0, "heading", table.pop("heading"))
        return table

    def _repr_html_(self) -> str:
        table = self.table
        shown = table[["heading", "source", "relevance", "direction"]].assign(
            genes=table["genes"].str.join(", ")
        )
        return str(shown.to_html(float_format="{:+.2f}".format))


def find_evidence(
    model: TrainedModel, prediction: Prediction, target: str, versus: str | None, bars: int
) -> Evidence:
    """List terms by falling absolute relevance until they make `bars` groups, or twice as many terms.

    Where the Gene Ontology is one of several sources, the others together list at most half as many as `bars`.
    """
    question = Question(model, prediction, target, versus)
    kept, parts = prediction.selection.terms.ravel(), question.relevances.ravel()
    members, count = len(model.ensemble), len(model.graph)
    support, mean, square = (np.bincount(kept, values, count) / members for values in (None, parts, parts**2))
    spread = np.sqrt(np.maximum(square - mean**2, 0))
    used = np.flatnonzero(support)
    ranked = used[np.argsort(-abs(mean[used]), kind="stable")]
    ids, names, sources = model.graph.labels
    top = _with_room_for_go(ranked, sources[ranked] == GO, bars)[: 2 * bars]
    traced, supported = question.trace(top), question.supported[top]
    leaders = _leaders(question.parts(traced), mean[top], sources[top], supported, bars)
    terms = tuple(
        TermEvidence(
            id=ids[term],
            name=names[term],
            relevance=float(mean[term]),
            support=float(support[term]),
            spread=float(spread[term]),
            direction=_direction(leading),
            genes=leading.genes,
            top_gene_share=leading.top_share,
            group=ids[top[leader]],
            heading=heading(names[term], named, leading),
            supported=bool(named),
            source=sources[term],
            lower=leading.lower,
            compared_with=question.compared_with,
        )
        for term, leader, named, leading in zip(
            top, leaders, supported, question.leading_genes(traced), strict=False
        )
    )
    bias = model.ensemble.bias_of(prediction.selection).mean(axis=0) @ model.contrast(target, versus)
    against = abs(mean[mean < 0].sum()) / max(abs(mean).sum(), 1e-12)
    others = mean.sum() - mean[top[: len(terms)]].sum()
    return Evidence(
        target, versus, float(bias + mean.sum()), float(bias), float(others), float(against), terms
    )


def _with_room_for_go(ranked: np.ndarray, from_go: np.ndarray, bars: int) -> np.ndarray:
    if not from_go.any():
        return ranked
    return np.asarray(ranked[from_go | (np.cumsum(~from_go) <= max(1, bars // 2))])


def _leaders(
    genes: np.ndarray, relevances: np.ndarray, sources: np.ndarray, supported: np.ndarray, bars: int
) -> list[int]:
    """For each term in turn, the first leader of its source that points the same way and has the same genes.

    A term that has earned its name is not hidden under one that has not.
    """
    products = genes @ genes.T
    sizes = np.sqrt(np.maximum(products.diagonal(), 1e-30))
    alike = (products >= SAME_GENES * np.outer(sizes, sizes)) & (np.outer(relevances, relevances) > 0)
    may_join = (alike & (sources[:, None] == sources) & (supported[:, None] <= supported)).tolist()
    leaders: list[int] = []
    for row in range(len(genes)):
        leader = next((leader for leader in leaders if may_join[row][leader]), row)
        if leader == row and len(set(leaders)) == bars:
            break
        leaders.append(leader)
    return leaders


def _direction(leading: LeadingGenes) -> Direction:
    if not leading.genes:
        return "unmeasured"
    if not leading.lower:
        return "higher"
    return "lower" if leading.lower == leading.genes else "mixed"
