"""What a GraphGONet model and a gene module of one cohort have in common."""

import pandas as pd

from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.snsvm.result import Result
from graphgonet_core.snsvm.settings import Cell

MODEL_TERMS = 50


def comparable(model: TrainedModel, result: Result) -> bool:
    """Whether both come from one expression file and the same classes, and speak of the same terms."""
    return bool(
        model.card.cohort_sha256 == result.about.cohort_sha256
        and set(model.classes) == set(result.classes)
        and model.graph.terms.index.isin(result.annotations.terms.index).any()
    )


def common_terms(model: TrainedModel, result: Result, cell: Cell | None = None) -> pd.DataFrame:
    """Those of each class's 50 most relevant terms that were tested and hold a gene of its module, by rising p.

    The columns are `class`, `term`, the model's `rank` for it, and those of `Result.enrichment`.
    """
    rows = [
        (label, term, rank)
        for label in model.classes
        for rank, term in enumerate(model.top_terms(label, MODEL_TERMS).query("relevance > 0").index, 1)
    ]
    terms = pd.DataFrame(rows, columns=["class", "term", "rank"])
    return result.shared_terms(terms, cell, max_fdr=1).sort_values(["p", "rank"], ignore_index=True)
