"""What a GraphGONet model and a gene module of one cohort have in common."""

import pandas as pd

from graphgonet_core.locations import ASSETS
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.snsvm.result import Result
from graphgonet_core.snsvm.settings import Cell

DEMO_RESULT_MODEL = ASSETS / "leukaemia-model"  # of the shipped result's cohort
MODEL_TERMS = 50


def comparable(model: TrainedModel, result: Result) -> bool:
    """Whether both come from one expression file and the same classes, and speak of the same terms."""
    return bool(
        model.card.cohort_sha256 == result.about.cohort_sha256
        and set(model.classes) == set(result.classes)
        and model.graph.terms.index.isin(result.term_test.terms.index).any()
    )


def common_terms(model: TrainedModel, result: Result, cell: Cell | None = None) -> pd.DataFrame:
    """Those of each class's 50 most relevant terms that were tested and hold a gene of its module, by rising p.

    Args:
        model, result: of the same cohort and classes.
        cell: by default the chosen one.

    Returns:
        `class`, `term`, the model's `rank` for it, and the columns of `Result.enrichment`. The rows that are
        `enriched` are the terms that both methods find. A model that is no better than chance gives no row.
    """
    rows = [
        (label, term, rank)
        for label in model.classes
        for rank, term in enumerate(model.top_terms(label, MODEL_TERMS).query("relevance > 0").index, 1)
    ]
    terms = pd.DataFrame(rows, columns=["class", "term", "rank"])
    if model.card.no_better_than_chance:
        terms = terms[:0]
    return result.with_enrichment(terms, cell).sort_values(["p", "rank"], ignore_index=True)
