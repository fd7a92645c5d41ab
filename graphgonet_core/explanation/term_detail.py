"""From one term of a patient's explanation down to its genes and child terms."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphgonet_core.model.predictor import Prediction
from graphgonet_core.model.trained import TrainedModel


@dataclass(frozen=True, eq=False)
class TermDetail:
    """A share is a signed part of the term's value before tanh, over the sum of all genes' absolute parts.

    `genes` has a row for each feature at or below the term, strongest first: `symbol`, `share`, `direct` (linked
    to the term itself, and not only through a child), `measured` (else estimated), and in normalised log2 units
    `expression`, `cohort_mean`, and `class_low`, `class_mean`, `class_high` (the class's mean and two standard
    deviations either side). `children` has `name` and `share` for each child term.
    """

    id: str
    name: str
    definition: str
    target: str
    member_relevances: np.ndarray  # of the members that selected the term
    genes: pd.DataFrame
    children: pd.DataFrame


def open_term(
    model: TrainedModel, prediction: Prediction, term_id: str, target: str, versus: str | None
) -> TermDetail:
    placement, selection = prediction.placement, prediction.selection
    graph, term = model.graph, model.term_number(term_id)
    (parts,), (child_parts,) = model.ensemble.trace(placement.x, selection, [term])
    whole = max(float(abs(parts).sum()), 1e-12)
    mean, scale = (model.normaliser.table[column].to_numpy() for column in ("mean", "scale"))
    centre, spread = (
        model.class_expression[name][model.classes.index(target)] * scale for name in ("mean", "sd")
    )
    genes = pd.DataFrame(
        {
            "symbol": model.symbols,
            "share": parts / whole,
            "direct": np.isin(np.arange(len(parts)), graph.links[term]),
            "measured": placement.measured,
            "expression": mean + placement.x * scale,
            "cohort_mean": mean,
            "class_low": mean + centre - 2 * spread,
            "class_mean": mean + centre,
            "class_high": mean + centre + 2 * spread,
        },
        index=graph.features,
    ).iloc[graph.features_below(term)]
    children = graph.terms[["name"]].assign(share=child_parts / whole).iloc[graph.children[term]]
    relevances = (model.ensemble.relevances(selection) @ model.contrast(target, versus))[
        selection.terms == term
    ]
    genes, children = (table.sort_values("share", key=abs, ascending=False) for table in (genes, children))
    name, definition = graph.terms.iloc[term][["name", "definition"]]
    return TermDetail(term_id, name, definition, target, relevances, genes, children)
