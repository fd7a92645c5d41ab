"""How often the members select each term for the test samples: the paper's figure 5 and its relatives."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphgonet_core.model.trained import TrainedModel

IN_USE = 0.1  # a class uses a term that is selected in at least this share of its chances


@dataclass(frozen=True, eq=False)
class Frequencies:
    """Selections, a row for each term of one class (`class_terms`) or each class of one term (`term_classes`).

    `table` is indexed by term id or class label, and has:
        `name`, of the term or class;
        `positive`, `negative` and their sum `selections`: by the sign of the relevance for the true class;
        `maximum` (members x test samples, the chances to be selected) and `share`, the part of it reached;
        `mean_absolute_relevance`, over the selections;
        `shuffled` and `shuffled_max`, the mean and highest control's count, and `above_controls`; all three
        are missing if the model was trained without controls.
    """

    table: pd.DataFrame

    @property
    def controlled(self) -> bool:
        return bool(self.table["shuffled"].notna().any())

    def head(self, count: int) -> "Frequencies":
        return Frequencies(self.table.head(count))


def class_terms(model: TrainedModel, label: str) -> Frequencies:
    """The terms that were ever selected for a class's test samples, most frequent first."""
    model.contrast(label)  # refuses an unknown label
    counts = model.reference.frequencies
    counts = counts[(counts["label"] == label) & (counts["positive"] + counts["negative"] > 0)]
    terms = model.graph.terms[["name", "genes"]].iloc[counts["term"]].rename_axis("id")
    return _frequencies(model, terms, counts.set_axis(terms.index), _chances(model)[label])


def term_classes(model: TrainedModel, term_id: str) -> Frequencies:
    """One term in every class that has test samples, by falling share."""
    counts, chances = model.reference.frequencies, _chances(model).loc[lambda chances: chances > 0]
    counts = counts[counts["term"] == model.term_number(term_id)].set_index("label")
    names = pd.DataFrame({"name": model.card.class_names}).loc[chances.index].rename_axis("label")
    return _frequencies(model, names, counts.reindex(names.index, fill_value=0), chances)


def term_totals(model: TrainedModel) -> pd.DataFrame:
    """Every term of the graph, with its `name`, `genes` and `selections` in all classes together."""
    counts = model.reference.frequencies
    selections = np.bincount(counts["term"], counts["positive"] + counts["negative"], len(model.graph))
    return model.graph.terms[["name", "genes"]].rename_axis("id").assign(selections=selections.astype(int))


def class_term_shares(model: TrainedModel, per_class: int = 3) -> pd.DataFrame:
    """Each class's most frequent terms against all classes: shared terms first, then specific ones by class.

    The rows are indexed by `id`, `name` and `classes` (how many use the term). A value is the share of the
    class's chances, negative if most selections spoke against the class.
    """
    counts, chances = model.reference.frequencies, _chances(model).loc[lambda chances: chances > 0]
    share = (counts["positive"] + counts["negative"]) / counts["label"].map(chances)
    counts = counts.assign(share=share, signed=share.where(counts["positive"] >= counts["negative"], -share))
    top = (
        counts[share > 0]
        .sort_values("share", ascending=False, kind="stable")
        .groupby("label")
        .head(per_class)
    )
    shares = counts[counts["term"].isin(top["term"])].pivot(index="term", columns="label", values="signed")
    shares = shares.reindex(columns=chances.index).fillna(0).rename_axis(columns=None)
    sizes = shares.abs().to_numpy()
    breadth = (sizes >= IN_USE).sum(axis=1)
    order = np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1), -breadth.clip(min=1)))
    terms = model.graph.terms.iloc[shares.index]
    index = pd.MultiIndex.from_arrays([terms.index, terms["name"], breadth], names=["id", "name", "classes"])
    return shares.set_axis(index).iloc[order]


def _chances(model: TrainedModel) -> pd.Series:
    return model.test.by_class["samples"] * len(model.ensemble)


def _frequencies(
    model: TrainedModel, rows: pd.DataFrame, counts: pd.DataFrame, maximum: object
) -> Frequencies:
    selections = counts["positive"] + counts["negative"]
    controls = counts[["shuffled", "shuffled_max"]] * (1.0 if model.card.controls else np.nan)
    above = (selections > controls["shuffled_max"]).astype("boolean").mask(controls["shuffled"].isna())
    table = rows.assign(
        positive=counts["positive"],
        negative=counts["negative"],
        selections=selections,
        maximum=maximum,
        share=selections / maximum,
        mean_absolute_relevance=counts["absolute"] / selections,
        **controls,
        above_controls=above,
    )
    return Frequencies(table.sort_values("share", ascending=False, kind="stable"))
