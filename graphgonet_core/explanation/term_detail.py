"""From one term of a patient's explanation down to its genes and child terms."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from graphgonet_core.explanation.question import Question
from graphgonet_core.model.predictor import Prediction
from graphgonet_core.model.trained import TrainedModel


@dataclass(frozen=True, eq=False)
class TermDetail:
    """A share is a signed part of the term's value before tanh, over the sum of all genes' absolute parts.

    `genes` has a row for each feature at or below the term, strongest first: `symbol`, `share`, `direct` (linked
    to the term itself, and not only through a child), `measured` (else estimated), and in normalised log2 units
    `expression`, `cohort_mean`, and `class_low`, `class_mean`, `class_high` (the class's mean and two standard
    deviations either side). Against a rival class it also has `rival_low`, `rival_mean` and `rival_high`, and a
    gene's part is counted from the rival's mean. `children` has `name` and `share` for each child term.
    """

    id: str
    name: str
    definition: str = field(repr=False)
    target: str
    member_relevances: np.ndarray = field(repr=False)  # of the members that selected the term
    genes: pd.DataFrame = field(repr=False)
    children: pd.DataFrame = field(repr=False)
    heading: str
    supported: bool
    source: str


def open_term(
    model: TrainedModel, prediction: Prediction, term_id: str, target: str, versus: str | None
) -> TermDetail:
    question, graph, term = (
        Question(model, prediction, target, versus),
        model.graph,
        model.term_number(term_id),
    )
    traced = question.trace([term])
    (parts,) = question.parts(traced)
    genes = gene_rows(question, traced.features, parts / _whole(parts))
    genes.insert(2, "direct", np.isin(traced.features, graph.links[term]))
    # A child's part is its value, whatever the genes are compared with.
    whole = _whole(traced.weights * prediction.placement.x[traced.features])
    children = graph.terms[["name"]].assign(share=traced.children[0] / whole).iloc[graph.children[term]]
    genes, children = (table.sort_values("share", key=abs, ascending=False) for table in (genes, children))
    about = graph.terms.iloc[term]
    return TermDetail(
        id=term_id,
        name=about["name"],
        definition=about["definition"],
        target=target,
        member_relevances=question.relevances[prediction.selection.terms == term],
        genes=genes,
        children=children,
        heading=question.headings([term], traced)[0],
        supported=bool(question.supported[term]),
        source=about["source"],
    )


def gene_rows(question: Question, features: np.ndarray, shares: np.ndarray) -> pd.DataFrame:
    """The rows of `TermDetail.genes` for some features, given as positions."""
    model, placement = question.model, question.prediction.placement
    mean, scale = (model.normaliser.table[column].to_numpy()[features] for column in ("mean", "scale"))
    columns = {
        "symbol": model.symbols[features],
        "share": shares,
        "measured": placement.measured[features],
        "expression": mean + placement.x[features] * scale,
        "cohort_mean": mean,
    }
    for side, label in [("class", question.target), ("rival", question.versus)]:
        if label:
            centre, spread = (values[features] * scale for values in question.expression_of(label))
            columns[f"{side}_low"] = mean + centre - 2 * spread
            columns[f"{side}_mean"] = mean + centre
            columns[f"{side}_high"] = mean + centre + 2 * spread
    return pd.DataFrame(columns, index=model.graph.features[features])


def _whole(parts: np.ndarray) -> float:
    return max(float(abs(parts).sum()), 1e-12)
