"""What the SVM finds on real cohorts, on shuffled labels, and in samples that it should not score.

    python benchmarks/module_validity.py --data DIR [cohorts] [shuffled] [resemblance]

DIR holds cohorts/{mds_rnaseq,mds_vs_aml,tcga}.* and knowledge/string_v11.5.tsv.gz.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from graphgonet_core.locations import EXAMPLES
from graphgonet_core.ontology import load_ontology
from graphgonet_core.profiles import Cohort, read_cohort
from graphgonet_core.snsvm import Cell, Network, Settings, analyse, read_network
from graphgonet_core.snsvm.enrichment import TermTest
from graphgonet_core.snsvm.grid import Task, prepare, solve_modules

ONE_CELL = Settings((2,), (4,), repeats=1, shuffles=19)


def read(data: Path, name: str) -> Cohort:
    return read_cohort(data / f"cohorts/{name}.parquet", data / f"cohorts/{name}.labels.tsv")


def cohorts(data: Path, network: Network) -> None:
    files = EXAMPLES / "leukaemia.tsv.gz", EXAMPLES / "leukaemia.labels.tsv"
    b_lineage = {"lineage": "B", "molecular": ["BCR/ABL", "NEG"]}
    for cohort in (
        read_cohort(*files, label_column="lineage"),
        read_cohort(*files, label_column="molecular", keep=b_lineage),
        read(data, "mds_rnaseq"),
        read(data, "mds_vs_aml"),
    ):
        start = time.process_time()
        result = analyse(cohort, network)
        print(f"{result}\n{result.module()}, {result.module().connectedness:.2f} connected")
        print(
            f"{result.about.candidates:,} candidates; {(result.grid['enriched_terms'] > 0).sum()} cells with a term"
        )
        print(*result.enrichment().query("enriched")["name"][:3], sep="; ")
        print(f"{time.process_time() - start:.0f} s\n", flush=True)


def shuffled(data: Path, network: Network) -> None:
    cohort, rng = read(data, "mds_rnaseq"), np.random.default_rng(1)
    ontology = load_ontology("bp", relations=("is_a", "part_of"))
    result = analyse(cohort, network, Settings(repeats=1), ontology=ontology)
    task, everyone = Task.of(cohort, network, result.settings), np.arange(len(cohort.table))
    design = prepare(task, everyone)
    naive = TermTest.build(ontology, pd.Index(task.genes["gene"].iloc[design.candidates]), task.genes["gene"])
    tests = {
        "Benjamini-Hochberg alone": naive,
        "calibrated": replace(naive, shuffled_p=result.term_test.shuffled_p),
    }
    runs = [
        solve_modules(
            task, design, everyone, [rng.permutation(task.labels) == task.targets[0]], "auto"
        ).weights
        for _ in range(50)
    ]
    for name, test in tests.items():
        found = np.array([test.count_enriched(weights) > 0 for weights in runs])
        one = found[:, result.settings.cells.index(Cell(2, 4))].sum()
        print(f"{name}, of 50 runs: a term at λ 2, β 4 in {one}; anywhere in {found.any(axis=1).sum()}")

    better = 0
    for _ in range(20):
        table = cohort.table.assign(label=rng.permutation(cohort.table["label"]))
        better += analyse(
            replace(cohort, table=table), network, ONE_CELL, ontology=ontology
        ).validation.better_than_chance
    print(f"Better than chance in {better} of 20 runs")
    copies = pd.DataFrame(np.repeat(cohort.profiles.values, 3, axis=0), columns=cohort.profiles.features)
    labels = np.repeat(rng.permutation(cohort.table["label"]), 3)
    print(analyse(copies.rename(index="s{}".format), network, ONE_CELL, labels=labels, ontology=ontology))


def resemblance(data: Path, network: Network) -> None:
    tcga = read(data, "tcga")
    patients = tcga.table.drop_duplicates("patient").sample(frac=1, random_state=0)
    for tissue, size in (("breast", 150), ("kidney", 80), ("lung", 60), ("liver", 30)):
        own = patients[patients["tissue"] == tissue]
        own = own[own["label"].isin(own["label"].value_counts().index[:2])]
        result = analyse(tcga.take(own.index[:size]), network, replace(ONE_CELL, shuffles=0))
        others = patients.index[patients["tissue"] != tissue][:300]
        passed = [
            result.score(tcga.profiles.take(rows)).resembles_cohort for rows in (own.index[size:], others)
        ]
        print(
            f"{size} {tissue} patients, limit {result.distance_limit:.1f}: scored {passed[0].sum()} of "
            f"{len(passed[0])} new ones, and {passed[1].sum()} of {len(others)} of other tissues"
        )


def main() -> None:
    parts = {part.__name__: part for part in (cohorts, shuffled, resemblance)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    network = read_network(options.data / "knowledge/string_v11.5.tsv.gz")
    with threadpool_limits(1):
        for name in options.parts:
            parts[name](options.data, network)


if __name__ == "__main__":
    main()
