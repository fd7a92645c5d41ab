"""What the default recipe achieves on small cohorts, and what each of its parts buys on the demo's.

python benchmarks/recipe.py --data DIR [cohorts] [ablation]

DIR holds the cohorts and studies that docs/model-card.md names.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from demo_cohort import learnable, read_all

from graphgonet_core import RECIPES, load_ontology, read_cohort, train
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.network.augmentation import Mixer
from graphgonet_core.network.data import FOLDS, TrainingSet
from graphgonet_core.network.ensemble import Ensemble, rounded
from graphgonet_core.network.members import train_members
from graphgonet_core.profiles import Cohort
from graphgonet_core.training.calibration import left_out_studies
from graphgonet_core.training.cross_validation import mean_scores
from graphgonet_core.training.preparation import prepare
from graphgonet_core.training.references import reference_profiles, to_learn_from

DEFAULT = RECIPES["default"]
ABLATIONS = {
    "The default recipe": DEFAULT,
    "No mixtures": replace(DEFAULT, mixing=0),
    "No shifts": replace(DEFAULT, shifting=False),
    "Ten terms kept": replace(DEFAULT, terms=10),
    "No competition": replace(DEFAULT, competition=0),
    "No output units": replace(DEFAULT, enrichment=False),
}


def small_cohorts(folder: Path) -> Iterator[tuple[str, Cohort]]:
    files = folder / "cohorts/microarray.parquet", folder / "cohorts/microarray.labels.tsv"
    arrays = read_cohort(*files, probe_map=folder / "knowledge/probes_hgu133a.tsv.gz")
    # Under another name, the studies are batches to filter and shift by, but are not kept whole.
    yield (
        "Microarrays, cancer or normal",
        replace(arrays, table=arrays.table.rename(columns={"study": "batch"})),
    )
    yield "The same, studies left out whole", arrays
    files = EXAMPLES / "leukaemia.tsv.gz", EXAMPLES / "leukaemia.labels.tsv"
    yield "Leukaemia, B or T", read_cohort(*files, label_column="lineage")
    molecular = read_cohort(*files, label_column="molecular")
    yield "Leukaemia, BCR/ABL or negative", molecular.where({"label": ["BCR/ABL", "NEG"], "lineage": "B"})


def cohorts(folder: Path) -> None:
    """Each model's own cross-validation, with ten members a fold."""
    print("| Cohort | Default | Balanced | Logistic regression | Balanced |\n" + "|---" * 5 + "|")
    ontology = load_ontology()
    for name, cohort in small_cohorts(folder):
        found = train(
            cohort, ontology, members=50, controls=0, test_fold=None, device="cpu"
        ).card.cross_validation
        figures = [found.accuracy, found.balanced_accuracy]
        figures += [found.baselines["logistic_regression"], found.balanced_baselines["logistic_regression"]]
        print(f"| {name} | {' | '.join(f'{figure:.1%}' for figure in figures)} |", flush=True)


def ablation(folder: Path) -> None:
    """On the demo's training samples, each scored by the one member of five that left it out."""
    cohort = learnable(read_all(folder))
    rows = np.flatnonzero(~cohort.table["test"])
    references = to_learn_from(reference_profiles(cohort), cohort.table.iloc[rows])
    data, table, _, _ = prepare(
        cohort, rows, load_ontology(), DEFAULT, batch_column="pipeline", references=references
    )
    studies, tcga = left_out_studies(data, table), (table["study"] == "TCGA").to_numpy()
    tumours = (studies != "") & (studies != "pancreas_padron") & ~data.normal
    print(
        "| Recipe | TCGA | Other studies' tumours | Their normals | 30% tumour in any organ |\n"
        + "|---" * 5
        + "|"
    )
    for name, recipe in ABLATIONS.items():
        members = sorted(train_members(data, recipe, FOLDS), key=lambda member: member.number)
        right, diluted = pd.Series(False, table.index), []
        for fold, member in enumerate(members):
            alone = Ensemble.of(data.graph, [rounded(data.graph, member.parameters)], recipe, data.groups)
            held_out = np.flatnonzero(data.held_out(fold))
            right[held_out] = (
                np.argmax(mean_scores(alone, data.features[held_out]), axis=1) == data.labels[held_out]
            )
            x, labels = mixtures(data, held_out[tcga[held_out]])
            diluted.append(np.mean(np.argmax(mean_scores(alone, x), axis=1) == labels))
        by_study = [
            right[some].groupby(studies).mean().mean() for some in (tumours, (studies != "") & data.normal)
        ]
        figures = right[tcga].mean(), *by_study, np.mean(diluted)
        print(f"| {name} | {' | '.join(f'{figure:.1%}' for figure in figures)} |", flush=True)


def mixtures(data: TrainingSet, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tumours among `rows`, each as 30% of the reads in one of the normals, and their class numbers."""
    some = data.take(rows)
    tumours, organs = np.flatnonzero(~some.normal), pd.Series(some.origins.organs)[some.normal]
    odds = 1 / organs.groupby(organs).transform("size")
    hosts = organs.sample(len(tumours), replace=True, weights=odds, random_state=0).index.to_numpy()
    return Mixer(some.features, some.origins.log_totals, data.scale)(tumours, hosts, 0.7), some.labels[
        tumours
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("parts", nargs="*", default=["cohorts", "ablation"])
    options = parser.parse_args()
    for part in options.parts:
        {"cohorts": cohorts, "ablation": ablation}[part](options.data)


if __name__ == "__main__":
    main()
