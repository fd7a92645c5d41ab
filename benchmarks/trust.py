"""When is the demo model confident, and when is it then right?

python benchmarks/trust.py --data DIR [demo] [studies] [types]

DIR holds the cohorts, studies and files that docs/model-card.md names. `demo` tests the shipped model. `studies`
and `types` train smaller models in its image, each without some whole studies or some tumour types.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from augmented_logistic import logistic_calls
from demo_cohort import BLOOD, learnable, read_all, read_part, train_demo

from graphgonet_core import Model, load_model, load_ontology, read_profiles
from graphgonet_core.model.families import FAMILIES
from graphgonet_core.profiles import Cohort, Profiles, Upload, gene_table

# Studies of one tumour type are kept apart, so that a model always has the others.
STUDY_FOLDS = [
    ["melanoma_vanallen", "bladder_gse133624", "kidney_cosmos", "normal_brain_gtex", "lung_gse276387", BLOOD],
    ["melanoma_gide", "thyroid_gse150899", "cptac_colon", "breast_gse183947", "pancreas_padron"],
    [
        "melanoma_riaz",
        "bladder_imvigor210",
        "thyroid_gse153659",
        "kidney_miao",
        "normal_gtex",
        "lung_limagne",
    ],
]
TYPE_FOLDS = 4  # in the order of their codes, types take turns to be left out
APART = "pancreas_padron"
COLUMNS = [
    "Samples",
    "Right label",
    "Logistic regression",
    "Confident",
    "Out of scope",
    "Confident and wrong",
]


def calls_of(model: Model, cohort: Cohort) -> pd.DataFrame:
    """The cohort's table with each sample's call. A label "A|B" means that either is right."""
    calls = [prediction.call for prediction in model.predictions(cohort.profiles)]
    table = cohort.table.assign(
        shown=[call.label or "" for call in calls],
        likeliest=[call.likeliest for call in calls],
        confident=[call.status == "confident" for call in calls],
        resembles=[call.resembles for call in calls],
        organ=[call.tissue for call in calls],
        host=[call.background and call.background.tissue for call in calls],
        host_share=[call.background.fraction if call.background else 0 for call in calls],
    )
    return table.assign(right=is_right(table["shown"], table["label"]))


def is_right(given: pd.Series, labels: pd.Series) -> list[bool]:
    return [one in label.split("|") for one, label in zip(given, labels, strict=True)]


def row(name: str, calls: pd.DataFrame, equally: str | None = None) -> None:
    """With `equally`, the shares are means over the values of that column."""
    logistic = is_right(calls["logistic"], calls["label"]) if "logistic" in calls else np.nan
    flags = calls.assign(logistic=logistic, declined=calls["shown"] == "")
    flags = flags[["right", "logistic", "confident", "declined"]].astype(float)
    shares = (flags.groupby(calls[equally].to_numpy()).mean() if equally else flags).mean()
    wrong = calls[calls["confident"] & ~calls["right"]]
    as_normal = f" ({count} as normal)" if (count := (wrong["shown"] == "NORMAL").sum()) else ""
    figures = ["" if np.isnan(share) else f"{share:.1%}" for share in shares]
    print(f"| {name} | {len(calls):,} | {' | '.join(figures)} | {len(wrong)}{as_normal} |", flush=True)


def with_values(cohort: Cohort, values: np.ndarray) -> Cohort:
    return replace(cohort, profiles=replace(cohort.profiles, values=values.astype(np.float32)))


def unlabelled(profiles: Profiles) -> Cohort:
    return Cohort(profiles, pd.DataFrame({"sample": profiles.samples, "label": "none"}))


def as_file(profiles: Profiles, convert: Callable[[pd.DataFrame], pd.DataFrame]) -> Profiles:
    """Convert genes x samples, and read the result as a file, so that the reader has to recognise the unit."""
    table = convert(pd.DataFrame(profiles.values.T, profiles.features.rename("gene"), list(profiles.samples)))
    return read_profiles(Upload("converted.parquet", table.dropna(how="all").reset_index().to_parquet()))


def in_other_units(profiles: Profiles) -> Iterator[tuple[str, Profiles]]:
    def per_million(table: pd.DataFrame) -> pd.DataFrame:
        return table / table.sum() * 1e6

    def per_kilobase(table: pd.DataFrame) -> pd.DataFrame:
        return table.div(gene_table()["length"].reindex(table.index) / 1000, axis=0)

    yield "TPM", as_file(profiles, lambda table: per_million(per_kilobase(table)))
    yield "log2(CPM + 1)", as_file(profiles, lambda table: np.log2(per_million(table) + 1))
    yield "log2(FPKM + 1)", as_file(profiles, lambda table: np.log2(per_kilobase(per_million(table)) + 1))


def degraded(test: Cohort) -> Iterator[tuple[str, Cohort]]:
    rng, values = np.random.default_rng(0), test.profiles.values
    for name, reads in {"2 million": 2e6, "200,000": 2e5, "20,000": 2e4}.items():
        yield f"Thinned to {name} reads", with_values(test, rng.poisson(shares_of_reads(values) * reads))
    level = pd.Series(np.median(values, axis=0)).rank(pct=True).to_numpy()
    spread = pd.Series(np.log1p(values).std(axis=0)).rank(pct=True).to_numpy()
    for name, missing in {
        "45% of the genes missing at random": rng.random(values.shape[1]) < 0.45,
        "The least expressed 45% missing": level < 0.45,
        "The most variable 45% missing": spread > 0.55,
    }.items():
        yield name, with_values(test, np.where(missing, np.nan, values))
    yield "Genes shuffled", with_values(test, rng.permuted(values, axis=1))


def shares_of_reads(values: np.ndarray) -> np.ndarray:
    return values / np.nansum(values, axis=1, keepdims=True)


def diluted(test: Cohort, share: float, *, own_organ: bool) -> Cohort:
    """Each tumour as `share` of the reads, in a normal sample of its own organ or of a random one."""
    table = test.table.reset_index(names="row")
    normals, tumours = table[table["label"] == "NORMAL"], table[table["label"] != "NORMAL"]
    if own_organ:
        pairs = (
            tumours.merge(normals, on="tissue", suffixes=("", "_host")).groupby("row").sample(random_state=0)
        )
        pairs = pairs.assign(tissue_host=pairs["tissue"])
    else:
        odds = 1 / normals.groupby("tissue")["row"].transform("size")
        hosts = normals.sample(len(tumours), replace=True, weights=odds, random_state=0)
        pairs = tumours.assign(row_host=hosts["row"].to_numpy(), tissue_host=hosts["tissue"].to_numpy())
    reads = shares_of_reads(test.profiles.values)
    values = 3e7 * (share * reads[pairs["row"]] + (1 - share) * reads[pairs["row_host"]])
    return with_values(Cohort(test.profiles.take(pairs["row"]), pairs.reset_index(drop=True)), values)


def demo(folder: Path, everything: Cohort, model: Model) -> None:
    table = everything.table
    test = everything.take(table["test"] & table["sample"].str.startswith("tcga "))
    sets = {"TCGA test patients": test}
    for share in (0.5, 0.3, 0.1):
        sets[f"Their tumours as {share:.0%} of the reads, in any organ"] = diluted(
            test, share, own_organ=False
        )
    sets["As 30%, in their own organ"] = diluted(test, 0.3, own_organ=True)
    baselines = logistic_calls(learnable(everything), [cohort.profiles for cohort in sets.values()])
    calls = {name: calls_of(model, cohort) for name, cohort in sets.items()}
    for (name, some), logistic in zip(calls.items(), baselines, strict=True):
        row(name, some.assign(logistic=logistic))
    for name, cohort in degraded(test):
        row(name, calls_of(model, cohort))
    cells = everything.take((table["label"] == "NOT_TISSUE") & (table["study"] != BLOOD))
    row("Cultured cells, organoids and single cells", calls_of(model, cells))
    files = sorted(folder.glob("files/ERR188021.*"))
    row(
        "A cell line, by three quantifiers",
        pd.concat(calls_of(model, unlabelled(read_profiles(f))) for f in files),
    )
    arrays = read_profiles(
        folder / "cohorts/microarray.parquet", probe_map=folder / "knowledge/probes_hgu133a.tsv.gz"
    )
    genes = arrays.genes.set_index("feature")["gene"].reindex(arrays.features).to_numpy()
    by_gene = as_file(arrays, lambda probes: np.log2(probes.groupby(genes).mean()).rename_axis("gene"))
    truth = pd.read_table(folder / "cohorts/microarray.labels.tsv", index_col="sample").loc[
        list(arrays.samples)
    ]
    any_tumour = "|".join(set(model.classes) - {"NORMAL"})
    labels = pd.DataFrame({"label": np.where(truth["label"] == "normal", "NORMAL", any_tumour)})
    row("Microarrays by gene, as tumour or normal", calls_of(model, Cohort(by_gene, labels)))

    own, mixed = calls["TCGA test patients"], calls["Their tumours as 30% of the reads, in any organ"]
    normal = own[own["shown"].eq("NORMAL") & own["right"]]
    print(f"\nLikeliest class right in the test patients: {(own['likeliest'] == own['label']).mean():.1%}")
    right_organ = normal["organ"] == normal["tissue"].map(model.find_site)
    print(f"Their normal calls with the right organ: {right_organ.mean():.1%}")
    found = mixed[mixed["host_share"] > 0]
    right_host = found["host"] == found["tissue_host"].map(model.find_site)
    print(f"At 30% tumour, a background is named in {len(found) / len(mixed):.1%}")
    print(f"It is the right organ in {right_host.mean():.1%}")
    print(f"Mean error of its share: {(found['host_share'] - 0.7).abs().mean():.3f}")
    for name, profiles in in_other_units(test.profiles):
        same = calls_of(model, replace(test, profiles=profiles))["shown"] == own["shown"]
        print(f"Same label as from counts, in {name}: {same.mean():.1%}")
    second = calls_of(model, read_part(folder, "cohorts/tcga_second_pipeline"))
    print(f"Right label through a second pipeline: {second['right'].sum()} of {len(second)}")


def studies(everything: Cohort, members: int) -> None:
    ontology, parts = load_ontology(), []
    for fold in STUDY_FOLDS:
        left_out = everything.table["study"].isin(fold)
        seen, unseen = learnable(everything.take(~left_out)), everything.take(left_out)
        model = train_demo(seen, ontology=ontology, members=members, controls=0)
        parts.append(calls_of(model, unseen).assign(logistic=logistic_calls(seen, [unseen.profiles])[0]))
    calls = pd.concat(parts, ignore_index=True)
    kinds = calls["label"].map({"NORMAL": "normal", "NOT_TISSUE": "not tissue"}).fillna("tumours")
    for (study, kind), some in calls.groupby(["study", kinds]):
        row(f"{study}, {kind}", some)
    tumours = calls[(kinds == "tumours") & (calls["study"] != APART)]
    row(f"Tumours but {APART}, studies weighed equally", tumours, "study")
    row("The formalin-fixed among them", tumours[tumours["preparation"] == "ffpe"], "study")
    row("Normal tissue, studies weighed equally", calls[kinds == "normal"], "study")
    right = (tumours["confident"] & tumours["right"]).groupby(tumours["study"]).mean().sum()
    print(
        f"\nRight of the confident tumour calls: {right / tumours.groupby('study')['confident'].mean().sum():.1%}"
    )


def types(everything: Cohort, members: int) -> None:
    cohort, ontology, parts = learnable(everything), load_ontology(), []
    labels = sorted(set(cohort.table["label"]) - {"NORMAL"})
    for fold in range(TYPE_FOLDS):
        left_out = cohort.table["label"].isin(labels[fold::TYPE_FOLDS])
        model = train_demo(cohort.take(~left_out), ontology=ontology, members=members, controls=0)
        parts.append(calls_of(model, cohort.take(left_out)))
    calls = pd.concat(parts, ignore_index=True)
    pairs = zip(calls["label"], calls["shown"], strict=True)
    related = np.array(
        [any({label, shown} <= codes for codes in FAMILIES.values()) for label, shown in pairs]
    )
    figures = {
        "No confident call outside the family": ~calls["confident"] | related,
        "Confidently normal": calls["confident"] & (calls["shown"] == "NORMAL"),
        "The right lead": calls["resembles"] == calls["label"],
    }
    by_type = pd.DataFrame(figures).groupby(calls["label"]).mean()
    print(
        by_type.round(2).to_string(),
        "\n\nTypes weighed equally:",
        by_type.mean().round(3).to_string(),
        sep="\n",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, help="for `demo`, in place of the shipped one")
    parser.add_argument("--members", type=int, default=10, help="for `studies` and `types`")
    parser.add_argument("parts", nargs="*", default=["demo", "studies", "types"])
    options = parser.parse_args()
    everything = read_all(options.data)
    print(f"| Input | {' | '.join(COLUMNS)} |\n{'|---' * (len(COLUMNS) + 1)}|")
    if "demo" in options.parts:
        demo(options.data, everything, load_model(options.model))
    if "studies" in options.parts:
        studies(everything, options.members)
    if "types" in options.parts:
        types(everything, options.members)


if __name__ == "__main__":
    main()
