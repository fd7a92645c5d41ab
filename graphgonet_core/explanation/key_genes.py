"""The genes that give most to a sample's evidence, through whichever of its terms."""

import numpy as np
import pandas as pd

from graphgonet_core.explanation.question import Question
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.explanation.term_detail import gene_rows


def key_genes(explanation: Explanation, count: int = 12, versus: str | None = None) -> pd.DataFrame:
    """The `count` measured genes with the largest shares of the listed terms' absolute relevance.

    A term's relevance is divided among its genes by their absolute parts, so all genes' shares add up to 1, and
    those returned usually to much less. Columns are those of `TermDetail.genes`, with `term`: the heading of
    the term through which the gene gives most.
    """
    model = explanation.model
    evidence = explanation.why(versus=versus) if versus else explanation.evidence
    question = Question(model, explanation, evidence.target, versus)
    traced = question.trace([model.term_number(term.id) for term in evidence.terms])
    parts, relevances = abs(question.parts(traced)), np.abs([term.relevance for term in evidence.terms])
    shares = parts * (relevances / max(relevances.sum(), 1e-12) / parts.sum(axis=1).clip(1e-12))[:, None]
    own = shares.sum(axis=0) * explanation.placement.measured[traced.features]
    # A gene with several probe sets has their shares together, and is shown by its strongest.
    order = np.argsort(-own, kind="stable")[: np.count_nonzero(own)]
    codes, _ = pd.factorize(model.symbols[traced.features[order]])
    totals = np.bincount(codes, own[order])
    top = np.argsort(-totals, kind="stable")[:count]
    columns = order[np.unique(codes, return_index=True)[1][top]]
    through = [evidence.terms[row].heading for row in shares[:, columns].argmax(axis=0)]
    return gene_rows(question, traced.features[columns], totals[top]).assign(term=through)
