"""The demo model's cohort: TCGA and other laboratories' studies as one table. As a script, it trains the demo.

python benchmarks/demo_cohort.py --data DIR [--out assets/model]

DIR holds the cohorts and studies that docs/model-card.md names.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from graphgonet_core import Model, read_cohort, train
from graphgonet_core.locations import ASSETS, DEMO_MODEL
from graphgonet_core.profiles import Cohort
from graphgonet_core.training.splits import split

MORE_TCGA = {
    "cohorts/tcga_colon_fewer_genes": "UNC_RSEM_v2",
    "cohorts/tcga_unseen_types": "GDC_HTSeq_v22",
    "studies/colon_tcga": "batch-corrected RSEM",
}
CPTAC = ["cohorts/cptac_colon", "cohorts/cptac_endometrium"]
ONE_STUDY = {"endometrium_cptac_2": "cptac_endometrium"}
# Whole blood is learnt as an organ, so that it is not taken for a leukaemia. It is still never called.
BLOOD = "blood_tb_hiv"


def read_part(folder: Path, name: str) -> Cohort:
    return read_cohort(folder / f"{name}.parquet", folder / f"{name}.labels.tsv")


def read_all(folder: Path) -> Cohort:
    """Every sample on TCGA's genes, with its `study`, `pipeline` and whether it is a `test` sample.

    TCGA's test patients are those that `train` picks from that cohort alone. Of each other study, a fifth are.
    """
    tcga = read_part(folder, "cohorts/tcga")
    others = [f"studies/{path.stem}" for path in sorted(folder.glob("studies/*.parquet"))]
    tables, values = [], []
    for name in dict.fromkeys(["cohorts/tcga", *MORE_TCGA, *CPTAC, *others]):
        part = tcga if name == "cohorts/tcga" else read_part(folder, name)
        table, study = part.table.copy(), Path(name).name
        if part is tcga or name in MORE_TCGA:
            table = table.assign(study="TCGA", pipeline=MORE_TCGA.get(name) or table["pipeline"])
        else:
            study = ONE_STUDY.get(study, study)
            table = table.assign(study=study, pipeline=study, patient=study + " " + table["patient"])
        tables.append(table.assign(sample=Path(name).name + " " + table["sample"]))
        genes = pd.DataFrame(part.profiles.values, columns=part.profiles.features)
        values.append(genes.reindex(columns=tcga.profiles.features).to_numpy(np.float32))
    table = pd.concat(tables, ignore_index=True).fillna("")
    tested = set(tcga.table["patient"].iloc[split(tcga.table, seed=0)[1]])
    new = table[~table["patient"].isin(tcga.table["patient"])].drop_duplicates("patient")
    tested |= set(new.groupby(["study", "label"]).sample(frac=0.2, random_state=0)["patient"])
    table["test"] = table["patient"].isin(tested)
    profiles = replace(tcga.profiles, samples=tuple(table["sample"]), values=np.concatenate(values))
    return Cohort(
        profiles, table[["sample", "label", "patient", "tissue", "study", "pipeline", "preparation", "test"]]
    )


def learnable(everything: Cohort) -> Cohort:
    """Without cultured cells, samples whose type is not settled, and biopsies of a metastasis that missed it."""
    table, profiles = everything.table.copy(), everything.profiles
    albumin, keratin_19 = profiles.values[:, profiles.features.get_indexer(["213", "3880"])].T
    liver_alone = (table["study"] == "pancreas_padron") & (albumin > 100 * keratin_19)
    table.loc[table["study"] == BLOOD, ["label", "study"]] = ["NORMAL", ""]
    kept = (table["label"] != "NOT_TISSUE") & ~table["label"].str.contains("|", regex=False)
    return replace(everything, table=table).take(kept & ~liver_alone)


def train_demo(cohort: Cohort, **options: object) -> Model:
    tested = cohort.table.loc[cohort.table["test"], "patient"]
    return train(cohort, test_patients=set(tested), device="cpu", **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=DEMO_MODEL)
    parser.add_argument("--members", type=int, default=100)
    arguments = parser.parse_args()
    description = (ASSETS / "model-description.txt").read_text(encoding="utf-8").strip()
    cohort = learnable(read_all(arguments.data))
    model = train_demo(cohort, members=arguments.members, name="Tumour type demo", description=description)
    model.save(arguments.out, overwrite=True)
    print(model.card.cross_validation.sentence)


if __name__ == "__main__":
    main()
