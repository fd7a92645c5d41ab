"""How often the members select each term for the test samples: the paper's figure 5 and its relatives."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from graphgonet_core.model.headings import headings
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.ontology.sources import GO

IN_USE = 0.25  # a class uses a term that is selected, mostly for it, in at least this share of its chances
HEAT_MAP_ROWS = 70


@dataclass(frozen=True, eq=False)
class Frequencies:
    """Selections, a row for each term of one class (`class_terms`) or each class of one term (`term_classes`).

    `table` is indexed by term id or class label, and has:
        `name`, of the term or class; a term also has the other columns of `class_headings`;
        `supported`: whether the term's gene set as a whole stands out in the class;
        `positive`, `negative` and their sum `selections`: by the sign of the relevance for the true class;
        `maximum` (members x test samples, the chances to be selected) and `share`, the part of it reached;
        `mean_absolute_relevance`, over the selections;
        `shuffled` and `shuffled_max`, the mean and highest control's count, and `above_controls`; all three
        are missing without controls. No term of a model that is no better than chance is above them.
    """

    table: pd.DataFrame

    @property
    def headings(self) -> pd.Series:
        """What to call each row."""
        return self.table["heading" if "heading" in self.table else "name"]

    @property
    def controlled(self) -> bool:
        """Whether there are counts from members that were trained on shuffled labels."""
        return bool(self.table["shuffled"].notna().any())

    @property
    def starred(self) -> int:
        """How many rows are above every control."""
        return int(self.table["above_controls"].sum())

    @property
    def used(self) -> int:
        """How many rows have a selection."""
        return int((self.table["selections"] > 0).sum())

    def head(self, count: int) -> "Frequencies":
        """The `count` most frequent rows."""
        return Frequencies(self.table.head(count))


def tested_classes(model: TrainedModel) -> list[str]:
    """The labels of the classes that have test samples."""
    return _chances(model).index.tolist()


def class_headings(
    model: TrainedModel, label: str, positions: ArrayLike, tissue: str | None = None
) -> pd.DataFrame:
    """For the terms at `positions` of the graph, by id: `heading`, `name`, `source` and `supported`.

    A heading is the term's name where the class supports its gene set as a whole, and else the genes that it
    carries, as in "KLK3, KLK2 (GO: regulation of blood pressure)". A source other than GO is named.
    """
    terms = headings(model, label, np.asarray(positions), tissue).rename_axis("id")
    plain_sources = {GO, model.card.ontology}
    terms["heading"] = [
        term.heading
        if term.supported and term.source in plain_sources
        else f"{term.heading} ({term.small_print})"
        for term in terms.itertuples()
    ]
    return terms[["heading", "name", "source", "supported"]].copy()


def class_terms(model: TrainedModel, label: str, count: int | None = None) -> Frequencies:
    """The terms that were ever selected for a class's test samples, most frequent first: the paper's figure 5.

    A term has one chance to be selected for each member and sample. Of equally frequent terms, the more relevant
    comes first. To describe other samples than the test patients, give a model with their `reference`.

    Args:
        label: one of `model.classes`. Any other is an `InputError`.
        count: the most terms to give; by default all.
    """
    model.contrast(label)  # refuses an unknown label
    counts = model.reference.frequencies
    counts = counts[counts["label"] == label].assign(
        selections=lambda rows: rows["positive"] + rows["negative"]
    )
    counts = counts[counts["selections"] > 0].sort_values(["selections", "absolute"], ascending=False)[:count]
    terms = class_headings(model, label, counts["term"])
    terms["genes"] = model.graph.terms["genes"].to_numpy()[counts["term"]]
    return _frequencies(model, terms, counts.set_axis(terms.index), _chances(model).get(label, 0))


def term_classes(model: TrainedModel, term_id: str) -> Frequencies:
    """One term in every class that has test samples, by falling share."""
    counts, chances, term = model.reference.frequencies, _chances(model), model.term_number(term_id)
    counts = counts[counts["term"] == term].set_index("label")
    classes = pd.DataFrame({"name": model.card.class_names}).loc[chances.index].rename_axis("label")
    classes["supported"] = [bool(model.supported(label)[term]) for label in classes.index]
    return _frequencies(model, classes, counts.reindex(classes.index, fill_value=0), chances)


def term_totals(model: TrainedModel) -> pd.DataFrame:
    """Every term of the graph, with its `name`, `source`, `genes` and `selections` in all classes together."""
    counts = model.reference.frequencies
    selections = np.bincount(counts["term"], counts["positive"] + counts["negative"], len(model.graph))
    terms = model.graph.terms[["name", "source", "genes"]].rename_axis("id")
    return terms.assign(selections=selections.astype(int))


def source_totals(model: TrainedModel) -> pd.DataFrame:
    """By source: its `terms`, how many were `never` selected, and its `share` of all selections."""
    totals = term_totals(model)
    groups = totals.assign(never=totals["selections"] == 0).groupby("source")
    table = groups.agg(terms=("name", "size"), never=("never", "sum"), share=("selections", "sum"))
    return table.assign(share=table["share"] / table["share"].sum()).sort_values("terms", ascending=False)


def tissue_terms(model: TrainedModel, label: str, count: int = 3) -> pd.DataFrame:
    """For a class of several tissues, such as normal tissue: the terms with most relevance in each.

    Only samples that were called right count. A row is a `tissue`, with its `samples`, and its `terms` as a
    dict of headings by id. It is empty for a class of one tissue.
    """
    patients, relevances = model.reference.patients, model.reference.relevances
    own = patients[(patients["label"] == label) & (patients["predicted"] == label)]
    if "tissue" not in own or own["tissue"].nunique() < 2:
        return pd.DataFrame(columns=["tissue", "samples", "terms"])
    sums = relevances["relevance"].groupby([relevances["row"].map(own["tissue"]), relevances["term"]]).sum()
    rows = []
    for tissue, samples in own["tissue"].value_counts().sort_index().items():
        top = sums[tissue].nlargest(count).index
        rows.append((tissue, samples, class_headings(model, label, top, tissue)["heading"].to_dict()))
    return pd.DataFrame(rows, columns=["tissue", "samples", "terms"])


def terms_per_class(model: TrainedModel) -> int:
    """How many of each class's terms a heat map has room for."""
    return min(max(HEAT_MAP_ROWS // len(tested_classes(model)), 1), 10)


def class_term_shares(model: TrainedModel, per_class: int = 3) -> pd.DataFrame:
    """Each class's most frequent terms against all classes: shared terms first, then specific ones by class.

    The rows are indexed by `id`, `name`, `heading` (in the class that selects the term most) and `classes` (how
    many use the term). A value is the share of the class's chances, negative if most selections spoke against it.
    """
    counts, chances = model.reference.frequencies, _chances(model)
    share = (counts["positive"] + counts["negative"]) / counts["label"].map(chances)
    counts = counts.assign(share=share, signed=share.where(counts["positive"] >= counts["negative"], -share))
    by_share = counts[share > 0].sort_values(["share", "absolute"], ascending=False)
    top = by_share.groupby("label").head(per_class)
    shares = counts[counts["term"].isin(top["term"])].pivot(index="term", columns="label", values="signed")
    shares = shares.reindex(columns=chances.index).fillna(0).rename_axis(columns=None)
    sizes = shares.abs().to_numpy()
    breadth = (shares.to_numpy() >= IN_USE).sum(axis=1)
    order = np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1), -breadth.clip(min=1)))
    by_class = shares.index.groupby(shares.abs().idxmax(axis=1))
    terms = pd.concat(class_headings(model, label, positions) for label, positions in by_class.items())
    terms = terms.loc[model.graph.terms.index[shares.index], ["name", "heading"]].assign(classes=breadth)
    return shares.set_axis(pd.MultiIndex.from_frame(terms.rename_axis("id").reset_index())).iloc[order]


def shared_terms(shares: pd.DataFrame) -> int:
    """How many rows of `class_term_shares` two or more classes use."""
    return int((shares.index.get_level_values("classes") > 1).sum())


def _chances(model: TrainedModel) -> pd.Series:
    samples = model.test.by_class["samples"]
    return samples[samples > 0] * len(model.ensemble)


def _frequencies(
    model: TrainedModel, rows: pd.DataFrame, counts: pd.DataFrame, maximum: int | pd.Series
) -> Frequencies:
    selections = counts["positive"] + counts["negative"]
    controls = counts[["shuffled", "shuffled_max"]].astype(float)
    if not model.card.controls or model.reference.frequencies["shuffled"].isna().all():
        controls = controls * np.nan
    # Members that have learned one cohort's noise agree with each other, and so outdo controls that each had their own.
    above = (selections > controls["shuffled_max"]) & (not model.card.no_better_than_chance)
    table = rows.assign(
        positive=counts["positive"],
        negative=counts["negative"],
        selections=selections,
        maximum=maximum,
        share=selections / maximum,
        mean_absolute_relevance=counts["absolute"] / selections,
        **controls,
        above_controls=above.astype("boolean").mask(controls["shuffled"].isna()),
    )
    return Frequencies(table.sort_values("share", ascending=False, kind="stable"))
