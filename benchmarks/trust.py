"""When is the demo model confident, and when is it then right?

python benchmarks/trust.py --data DIR [demo] [left-out]

DIR holds the cohorts and files that docs/model-card.md names. `left-out` trains 21 models of five members.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from graphgonet_core import Model, load_model, load_ontology, read_cohort, read_profiles, train
from graphgonet_core.model.performance import Performance
from graphgonet_core.profiles import Cohort, Profiles, Upload, gene_table
from graphgonet_core.training.splits import split

OTHER_COHORTS = ["tcga_colon_fewer_genes", "cptac_colon", "tcga_unseen_types", "cptac_endometrium"]


def cohort_in(folder: Path, name: str) -> Cohort:
    return read_cohort(folder / f"cohorts/{name}.parquet", folder / f"cohorts/{name}.labels.tsv")


def calls_of(model: Model, profiles: Profiles, labels: pd.Series) -> pd.DataFrame:
    calls = Performance.of((e.call for e in model.explain_each(profiles)), labels, model.classes).calls
    return calls.assign(given=calls["predicted"].where(calls["status"] != "out_of_scope", ""))


def row(name: str, calls: pd.DataFrame) -> None:
    confident = calls[calls["status"] == "confident"]
    wrong = confident[confident["label"] != confident["predicted"]]
    figures = (
        (calls["given"] == calls["label"]).mean(),
        len(confident) / len(calls),
        (calls["given"] == "").mean(),
    )
    shares = " | ".join(f"{figure:.1%}" for figure in figures)
    print(
        f"| {name} | {len(calls):,} | {shares} | {len(wrong)} | {(wrong['predicted'] == 'NORMAL').sum()} |",
        flush=True,
    )


def as_file(profiles: Profiles, convert: Callable[[pd.DataFrame], pd.DataFrame]) -> Profiles:
    """Convert genes x samples, and read the result as a file, so that the reader has to recognise the unit."""
    table = convert(pd.DataFrame(profiles.values.T, profiles.features.rename("gene"), list(profiles.samples)))
    return read_profiles(Upload("converted.parquet", table.dropna(how="all").reset_index().to_parquet()))


def units(model: Model, test: Cohort, own: pd.DataFrame) -> None:
    def per_million(table: pd.DataFrame) -> pd.DataFrame:
        return table / table.sum() * 1e6

    def per_kilobase(table: pd.DataFrame) -> pd.DataFrame:
        return table.div(gene_table()["length"].reindex(table.index) / 1000, axis=0)

    linear = {
        "counts": lambda table: table,
        "CPM": per_million,
        "TPM": lambda table: per_million(per_kilobase(table)),
        "FPKM": lambda table: per_kilobase(per_million(table)),
    }
    logs = {f"log2({name} + 1)": lambda table, f=f: np.log2(f(table) + 1) for name, f in linear.items()}
    for name, convert in (linear | logs).items():
        calls = calls_of(model, as_file(test.profiles, convert), test.table["label"])
        print(f"Same label as from counts, in {name}: {(calls['given'] == own['given']).mean():.1%}")


def degraded(model: Model, test: Cohort) -> None:
    rng, profiles = np.random.default_rng(0), test.profiles

    def show(name: str, values: np.ndarray) -> None:
        row(name, calls_of(model, replace(profiles, values=values.astype(np.float32)), test.table["label"]))

    with patch("graphgonet_core.model.calls.MIN_COVERAGE", 0):  # to measure below the limit too
        for share in (0.3, 0.5, 0.7, 0.9, 0.99):
            show(
                f"{share:.0%} of genes missing at random",
                np.where(rng.random(len(profiles.features)) < share, np.nan, profiles.values),
            )
        level = pd.Series(np.median(profiles.values, axis=0)).rank(pct=True).to_numpy()
        for share in (0.5, 0.7):
            show(f"The least expressed {share:.0%} missing", np.where(level < share, np.nan, profiles.values))
        spread = pd.Series(np.log1p(profiles.values).std(axis=0)).rank(pct=True, ascending=False).to_numpy()
        for share in (0.3, 0.5, 0.7):
            show(f"The most variable {share:.0%} missing", np.where(spread < share, np.nan, profiles.values))
    show(
        "Thinned to 2 million reads",
        rng.poisson(profiles.values / profiles.values.sum(axis=1, keepdims=True) * 2e6),
    )
    show("Genes shuffled", rng.permuted(profiles.values, axis=1))
    show("A constant profile", np.full_like(profiles.values, 100))


def diluted(model: Model, test: Cohort) -> None:
    """Each tumour's reads mixed with those of a random normal sample of its tissue."""
    table, values = test.table.reset_index(drop=True).reset_index(names="row"), test.profiles.values
    normal = table["label"] == "NORMAL"
    pairs = table[~normal].merge(table[normal], on="tissue", suffixes=("", "_normal"))
    pairs = pairs.groupby("row").sample(random_state=0)
    tumours, normals = (values[pairs[column]] for column in ("row", "row_normal"))
    normals *= tumours.sum(axis=1, keepdims=True) / normals.sum(axis=1, keepdims=True)
    for share in (0.3, 0.5, 0.7):
        mixed = replace(
            test.profiles.take(pairs["row"].to_numpy()), values=(1 - share) * tumours + share * normals
        )
        row(f"Tumours with {share:.0%} normal tissue added", calls_of(model, mixed, pairs["label"]))


def demo(folder: Path, tcga: Cohort) -> None:
    model = load_model()
    test = tcga.take(split(tcga.table, model.card.seed)[1])
    row("Test patients", own := calls_of(model, test.profiles, test.table["label"]))
    for name in OTHER_COHORTS:
        cohort = cohort_in(folder, name)
        for label, calls in calls_of(model, cohort.profiles, cohort.table["label"]).groupby("label"):
            row(f"{name}, {label}", calls)
    arrays = read_profiles(
        folder / "cohorts/microarray.parquet", probe_map=folder / "knowledge/probes_hgu133a.tsv.gz"
    )
    genes = arrays.genes.set_index("feature")["gene"]
    by_gene = as_file(
        arrays,
        lambda table: np.log2(table.groupby(genes.reindex(table.index).to_numpy()).mean()).rename_axis(
            "gene"
        ),
    )
    row("Microarrays, by gene", calls_of(model, by_gene, pd.Series("none", arrays.samples)))
    cell_line = [read_profiles(path) for path in sorted(folder.glob("files/ERR188021.*"))]
    row(
        "A cell line, by three quantifiers",
        pd.concat(calls_of(model, profiles, pd.Series(["none"])) for profiles in cell_line),
    )
    degraded(model, test)
    diluted(model, test)
    second = cohort_in(folder, "tcga_second_pipeline")
    first = tcga.take(
        pd.Index(tcga.table["sample"]).get_indexer(second.table["sample"].str.partition("@")[0])
    )
    one, other = (calls_of(model, c.profiles, c.table["label"])["given"] for c in (first, second))
    print(f"\nSame label through a second pipeline: {(one == other).sum()} of {len(one)}")
    units(model, test, own)


def left_out(tcga: Cohort) -> None:
    fit, table, results = partial(train, ontology=load_ontology(), members=5, controls=0), tcga.table, []
    tumours = table[table["label"] != "NORMAL"].groupby("label")["tissue"].first()
    for label, sibling in tumours.duplicated(keep=False).items():
        unseen = (table["label"] == label).to_numpy()
        calls = calls_of(fit(tcga.take(~unseen)), tcga.profiles.take(unseen), table["label"][unseen])
        row(f"{label} left out", calls)
        results.append(calls.assign(sibling=sibling))
    for sibling, calls in pd.concat(results).groupby("sibling"):
        row(f"All left out, {'with' if sibling else 'without'} a sibling from the same organ", calls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("parts", nargs="*", default=["demo", "left-out"])
    options = parser.parse_args()
    tcga = cohort_in(options.data, "tcga")
    print(
        "| Input | Samples | Right label | Confident | Out of scope | Confident and wrong | Of those, as normal |"
    )
    print("|---" * 7 + "|")
    for part in options.parts:
        demo(options.data, tcga) if part == "demo" else left_out(tcga)


if __name__ == "__main__":
    main()
