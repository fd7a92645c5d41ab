"""Does the score really rest on the terms that the explanation shows?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphgonet_core.explanation.sample import Explanation


@dataclass(frozen=True)
class Faithfulness:
    """Means over `samples`: the called class's `score`, and how far it falls when genes are set to the training
    cohort's mean: those of the ten most supporting terms (`genes` of them), or as many random ones."""

    samples: int
    genes: float
    score: float
    drop_top_terms: float
    drop_random_genes: float


def faithfulness(explanations: Sequence[Explanation], *, seed: int = 0) -> Faithfulness:
    model, rng, rows = explanations[0].model, np.random.default_rng(seed), []
    for explanation in explanations:
        relevance, x = model.term_relevances(explanation), explanation.placement.x
        top = np.argsort(-relevance)[: np.clip((relevance > 0).sum(), 1, 10)]
        genes = np.unique(np.concatenate([model.graph.gene_sets[term] for term in top]))
        variants = np.stack([x, x, x])
        variants[1, genes] = variants[2, rng.choice(len(x), len(genes), replace=False)] = 0
        contrast = model.contrast(explanation.call.likeliest)
        scores = [kept.scores.mean(axis=0) @ contrast for kept in model.ensemble.select(variants)]
        rows.append([len(genes), scores[0], scores[0] - scores[1], scores[0] - scores[2]])
    return Faithfulness(len(rows), *np.mean(rows, axis=0).tolist())
