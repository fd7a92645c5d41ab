"""Do a model's explanations name the right biology, and do they hold still?

    python benchmarks/explanations.py --data DIR [--model FOLDER]

DIR has cohorts/tcga.parquet and its labels. The figures are over the test patients of that cohort, and
docs/knowledge.md defines them. Read the lists that follow them as a pathologist would.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from graphgonet_core import Model, load_model, read_cohort
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.interpretation.faithfulness import faithfulness
from graphgonet_core.model.headings import headings
from graphgonet_core.ontology.sources import GO
from graphgonet_core.ontology.support import FALSE_DISCOVERY_RATE, over_representation
from graphgonet_core.profiles import Cohort, Profiles
from graphgonet_core.training.splits import split

NORMAL = "NORMAL"


def top_ten(relevances: np.ndarray) -> np.ndarray:
    return np.argsort(-relevances, kind="stable")[:10]


def shared(first: np.ndarray, second: np.ndarray) -> float:
    """The share of their ten most relevant terms that two profiles have in common."""
    return len(np.intersect1d(top_ten(first), top_ten(second))) / 10


def supported_shares(model: Model, explanations: Sequence[Explanation], labels: np.ndarray) -> pd.DataFrame:
    """By class: its top ten's `relevance`, and how much of that and how many `terms` the test patients support."""
    logs = np.array([each.placement.x for each in explanations]) * model.normaliser.table["scale"].to_numpy()
    classes = np.unique(labels)
    rises = np.array(
        [logs[labels == label].mean(axis=0) - logs[labels != label].mean(axis=0) for label in classes]
    )
    supported = over_representation(model.graph, rises).false_discovery <= FALSE_DISCOVERY_RATE
    rows = {}
    for number, label in enumerate(classes):
        own = [each for each, truth in zip(explanations, labels, strict=True) if truth == label]
        relevances = np.mean([model.term_relevances(each, label) for each in own], axis=0)
        top = top_ten(relevances)
        backed = supported[top, number]
        rows[label] = (relevances[top].sum(), relevances[top][backed].sum(), backed.mean())
    return pd.DataFrame(rows, index=["relevance", "supported", "terms"]).T


def halves_agree(model: Model, explanation: Explanation) -> float:
    selection = explanation.selection
    parts = model.ensemble.relevances(selection, model.contrast(explanation.call.likeliest))
    halves = np.array_split(np.arange(len(model.ensemble)), 2)
    return shared(
        *(
            np.bincount(selection.terms[half].ravel(), parts[half].ravel(), len(model.graph))
            for half in halves
        )
    )


def half_liver(tumours: Profiles, livers: Profiles) -> Profiles:
    """Each tumour with a normal liver in turn, each giving half of the reads."""
    own, other = (each.values / np.nansum(each.values, axis=1, keepdims=True) for each in (tumours, livers))
    depth = np.nansum(tumours.values, axis=1, keepdims=True)
    return replace(tumours, values=depth * (own + other[np.arange(len(own)) % len(other)]) / 2)


def print_figures(model: Model, test: Cohort, explanations: Sequence[Explanation]) -> None:
    labels, tissues = test.table["label"].to_numpy(), test.table["tissue"].to_numpy()
    tumours = np.flatnonzero(labels != NORMAL)
    support = supported_shares(model, explanations, labels).drop(NORMAL)
    livers = test.profiles.take(np.flatnonzero((labels == NORMAL) & (tissues == "liver")))
    mixed = model.explain_each(half_liver(test.profiles.take(tumours), livers))
    in_liver = [
        shared(
            model.term_relevances(explanations[row], labels[row]), model.term_relevances(each, labels[row])
        )
        for row, each in zip(tumours, mixed, strict=True)
    ]
    leaders = [[group[0] for group in each.evidence.groups] for each in explanations if each.call.label]
    go_shares = np.array([np.mean([term.source == GO for term in bars]) for bars in leaders])
    figures = {
        "Likeliest class right": np.mean([each.call.likeliest for each in explanations] == labels),
        "Tumour types' top tens: relevance on supported terms": support["supported"].sum()
        / support["relevance"].sum(),
        "Tumour types' top tens: terms supported": support["terms"].mean(),
        "Top ten shared by two halves of the ensemble": np.mean(
            [halves_agree(model, each) for each in explanations]
        ),
        "Top ten shared by a tumour and the same half mixed with liver": np.mean(in_liver),
        "Bars that are Gene Ontology terms": go_shares.mean(),
        "Samples in which they are half of the bars or more": np.mean(go_shares >= 0.5),
        "Bars headed by their term's name": np.mean([term.supported for bars in leaders for term in bars]),
    }
    print(f"| {len(explanations)} test samples | |\n|---|---|")
    for name, value in figures.items():
        print(f"| {name} | {value:.1%} |")
    weakest = (support["supported"] / support["relevance"]).nsmallest(5)
    print("\nLeast supported:", ", ".join(f"{label} {share:.0%}" for label, share in weakest.items()))
    print(faithfulness(explanations))


def print_top_five(
    model: Model, title: str, label: str, relevances: pd.Series, tissue: str | None = None
) -> None:
    """`relevances` is indexed by position in the graph."""
    top = relevances.nlargest(5)
    print(f"\n{title}")
    for relevance, term in zip(top, headings(model, label, top.index, tissue).itertuples(), strict=True):
        genes = f": {', '.join(term.genes)}" if term.supported else ""
        print(f"  {relevance:.2f} {term.heading} ({term.small_print}){genes}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, help="a saved model; by default the demo model")
    options = parser.parse_args()
    model = load_model(options.model)
    cohort = read_cohort(options.data / "cohorts/tcga.parquet", options.data / "cohorts/tcga.labels.tsv")
    test = cohort.take(split(cohort.table, model.card.seed)[1])
    explanations = model.explain(test.profiles)
    print_figures(model, test, explanations)

    for label in model.classes:
        if label != NORMAL:
            relevances = model.top_terms(label)["relevance"].rename(model.term_number)
            print_top_five(model, f"{model.card.class_names[label]} ({label})", label, relevances)
    normals = test.table.reset_index(drop=True).query("label == @NORMAL")
    for tissue, rows in normals.groupby("tissue").groups.items():
        relevances = pd.Series(
            np.mean([model.term_relevances(explanations[row], NORMAL) for row in rows], axis=0)
        )
        print_top_five(model, f"Normal {tissue}", NORMAL, relevances, tissue)


if __name__ == "__main__":
    main()
