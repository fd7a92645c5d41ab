"""What the default recipe achieves, and what each of its parts buys.

python benchmarks/recipe.py --data DIR [accuracy] [demo] [ablation] [cohorts]

DIR holds cohorts/tcga.parquet, cohorts/microarray.parquet, their labels, and knowledge/probes_hgu133a.tsv.gz.
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from graphgonet_core import RECIPES, Recipe, evaluate, load_model, load_ontology, read_cohort
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.network.data import TrainingSet
from graphgonet_core.network.ensemble import Ensemble, Selection, rounded
from graphgonet_core.network.members import train_members
from graphgonet_core.profiles import Cohort
from graphgonet_core.training.preparation import prepare
from graphgonet_core.training.splits import split
from graphgonet_core.validation.confounding import find_batch_column

EXPECTED = json.loads(Path(__file__).with_name("expected_biology.json").read_text())["patterns"]
DEFAULT, PAPER = RECIPES["default"], RECIPES["paper"]
ONTOLOGY = load_ontology()
ABLATIONS = {
    "The default recipe": DEFAULT,
    "No competition": replace(DEFAULT, competition=0),
    "No enrichment bounds": replace(DEFAULT, enrichment=False),
    "Weights of either sign": replace(DEFAULT, bounded=False),
    "Dense start": replace(DEFAULT, gene_sets=False),
    "Large terms keep their genes": replace(DEFAULT, max_genes=None),
    "Small terms not merged": replace(DEFAULT, min_genes=1),
    "No narrowing": replace(DEFAULT, narrowing=0),
    "No dropout": replace(DEFAULT, dropout=0),
    "No label smoothing or oversampling": replace(DEFAULT, smoothing=0, oversampling=0),
    "Batch genes kept": replace(DEFAULT, drop_batch_genes=False),
    "Annotations rewired": DEFAULT,
    "The paper's recipe": PAPER,
}


def fit(
    cohort: Cohort, rows: np.ndarray, recipe: Recipe, *, rewired: bool = False
) -> tuple[TrainingSet, Normaliser, Ensemble]:
    data, normaliser, _ = prepare(
        cohort, rows, ONTOLOGY, recipe, batch_column=find_batch_column(cohort.table)
    )
    data = replace(data, graph=data.graph.rewired(0)) if rewired else data
    members = sorted(train_members(data, recipe, 10), key=lambda member: member.number)
    return (
        data,
        normaliser,
        Ensemble.of(data.graph, [rounded(data.graph, m.parameters) for m in members], recipe),
    )


def accuracies(labels: np.ndarray, scores: np.ndarray) -> str:
    """One member's, the ensemble's, and the ensemble's balanced, from samples x members x classes."""
    together = scores.mean(axis=1).argmax(axis=1)
    figures = (scores.argmax(axis=2) == labels[:, None]).mean(), (together == labels).mean()
    return " | ".join(f"{value:.1%}" for value in (*figures, balanced_accuracy_score(labels, together)))


def profile(ensemble: Ensemble, kept: Selection, number: int, members: slice = slice(None)) -> np.ndarray:
    parts = ensemble.relevances(kept)[members, :, number]
    return np.bincount(kept.terms[members].ravel(), parts.ravel(), len(ensemble.graph))


def overlap(ensemble: Ensemble, kept: Selection, number: int) -> float:
    """The share of the top ten terms that two disjoint halves of the members have in common."""
    halves = slice(len(ensemble) // 2), slice(len(ensemble) // 2, None)
    first, second = (set(np.argsort(-abs(profile(ensemble, kept, number, half)))[:10]) for half in halves)
    return len(first & second) / 10


def biology(top_terms: Iterable[tuple[str, pd.Series]]) -> str:
    hits = {
        label: names.str.count(EXPECTED[label]).gt(0).sum() for label, names in top_terms if label in EXPECTED
    }
    missed = [label for label, count in hits.items() if not count]
    named = f" (not {', '.join(missed)})" if 0 < len(missed) < 4 else ""
    return f"{len(hits) - len(missed)} of {len(hits)}{named} | {sum(hits.values())}"


def pooled(name: str, cohort: Cohort, recipes: Sequence[Recipe]) -> None:
    """Five patient-grouped folds, ten members a fold, beside logistic regression on all genes."""
    labels = np.unique(cohort.table["label"], return_inverse=True)[1]
    scores = {recipe.name: np.zeros((len(labels), 10, labels.max() + 1)) for recipe in recipes}
    scores["logistic regression"] = np.zeros((len(labels), 1, labels.max() + 1))
    for fold in range(5):
        rows, test = split(cohort.table, 0, fold)
        for recipe in recipes:
            _, normaliser, ensemble = fit(cohort, rows, recipe)
            selections = ensemble.select(normaliser.transform(cohort.profiles, test))
            scores[recipe.name][test] = [kept.scores for kept in selections]
        x = Normaliser.fit(cohort.profiles, rows).transform(cohort.profiles)
        # The solution lies in the span of the training samples, so this change of basis is exact.
        sizes, vectors = np.linalg.eigh((x[rows] @ x[rows].T).astype(float))
        x = (x @ x[rows].T) @ (vectors[:, sizes > 1] / np.sqrt(sizes[sizes > 1]))
        linear = LogisticRegression(class_weight="balanced", max_iter=1000).fit(x[rows], labels[rows])
        scores["logistic regression"][test, 0] = linear.predict_proba(x[test])
    for method, values in scores.items():
        print(f"| {name} | {method} | {accuracies(labels, values)} |", flush=True)


def demo(cohort: Cohort) -> None:
    model = load_model()
    test = cohort.take(split(cohort.table, model.card.seed)[1])
    explanations = model.explain(test.profiles)
    shared = [
        overlap(model.ensemble, e.selection, model.classes.index(e.call.likeliest)) for e in explanations
    ]
    shares = [term.top_gene_share for e in explanations for term in e.evidence.terms[:10]]
    print(f"Top ten terms shared by two halves of the ensemble: {np.mean(shared):.1%}")
    print(
        "Types with their known biology | terms:",
        biology((c, model.top_terms(c)["name"]) for c in model.classes),
    )
    print(
        f"Strongest gene's share: median {np.median(shares):.0%}; "
        f"half or more in {np.mean(np.array(shares) >= 0.5):.0%} of terms"
    )
    print(evaluate(model, test).faithfulness)


def ablation(cohort: Cohort) -> None:
    """On the demo model's training patients, each scored by the two members of ten that left them out."""
    rows, classes = split(cohort.table, 0)[0], np.unique(cohort.table["label"])
    print(
        "| Recipe | One member | Two | Balanced | Overlap | Biology | Expected terms |\n" + "|---" * 7 + "|"
    )
    for name, recipe in ABLATIONS.items():
        data, _, ensemble = fit(cohort, rows, recipe, rewired="rewired" in name)
        scores, totals, shared = (
            np.zeros((len(rows), 2, len(classes))),
            np.zeros((len(classes), len(data.graph))),
            [],
        )
        for fold in range(5):
            pair, held_out = ensemble.subset([fold, fold + 5]), np.flatnonzero(data.folds == fold)
            for row, kept in zip(held_out, pair.select(data.features[held_out]), strict=True):
                scores[row] = pair.scores(kept)
                totals[data.labels[row]] += profile(pair, kept, data.labels[row])
                shared.append(overlap(pair, kept, data.labels[row]))
        top = zip(
            classes, (data.graph.terms["name"].iloc[np.argsort(-total)[:10]] for total in totals), strict=True
        )
        print(
            f"| {name} | {accuracies(data.labels, scores)} | {np.mean(shared):.2f} | {biology(top)} |",
            flush=True,
        )


def small_cohorts(folder: Path) -> None:
    files = folder / "cohorts/microarray.parquet", folder / "cohorts/microarray.labels.tsv"
    probes = folder / "knowledge/probes_hgu133a.tsv.gz"
    pooled("Microarray, by patient", read_cohort(*files, probe_map=probes), [DEFAULT, PAPER])
    pooled(
        "Microarray, by study",
        read_cohort(*files, probe_map=probes, patient_column="study"),
        [DEFAULT, PAPER],
    )
    files = EXAMPLES / "leukaemia.tsv.gz", EXAMPLES / "leukaemia.labels.tsv"
    pooled("Leukaemia, B or T", read_cohort(*files, label_column="lineage"), [DEFAULT, PAPER])
    cohort = read_cohort(*files, label_column="molecular")
    wanted = cohort.table["label"].isin(["BCR/ABL", "NEG"]) & (cohort.table["lineage"] == "B")
    pooled("Leukaemia, BCR/ABL or NEG", cohort.take(wanted.to_numpy()), [DEFAULT, PAPER])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("parts", nargs="*", default=["demo", "accuracy", "cohorts", "ablation"])
    options = parser.parse_args()
    tcga = read_cohort(options.data / "cohorts/tcga.parquet", options.data / "cohorts/tcga.labels.tsv")
    parts = {
        "demo": lambda: demo(tcga),
        "accuracy": lambda: pooled("TCGA", tcga, [DEFAULT, PAPER]),
        "cohorts": lambda: small_cohorts(options.data),
        "ablation": lambda: ablation(tcga),
    }
    for part in options.parts:
        parts[part]()


if __name__ == "__main__":
    main()
