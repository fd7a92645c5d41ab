"""How often the reader recognises a single sample's unit, and recovers its linear values.

python benchmarks/units.py --data DIR

Real samples are converted to each unit and scale, cut down to a set of genes, rounded as a text file
would be, and read with no hint from a heading or a file name.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from graphgonet_core.profiles import gene_table, read_profiles

# The first three fed the per-gene summary that the reader compares with; the others did not.
COHORTS = (
    "tcga",
    "tcga_second_pipeline",
    "tcga_colon_fewer_genes",
    "tcga_unseen_types",
    "cptac_colon",
    "cptac_endometrium",
    "mds_rnaseq",
)
FILES = ("*.htseq.counts.gz", "*star_gene_counts.tsv", "*.results", "*.sf", "*.tab")
SCALES: dict[str, Callable[[pd.Series], pd.Series]] = {
    "linear": lambda x: x,
    "log2(x+1)": lambda x: np.log2(x + 1),
    "log2(x+0.001)": lambda x: np.log2(x + 0.001),
    "log2(x+0.25)": lambda x: np.log2(x + 0.25),
    "ln(x+1)": np.log1p,
    "log10(x+1)": lambda x: np.log10(x + 1),
}


def real_samples(data: Path, each: int, seed: int) -> Iterator[tuple[str, pd.Series]]:
    paths = [(name, data / "cohorts" / f"{name}.parquet") for name in COHORTS]
    paths += [("single files", path) for pattern in FILES for path in sorted((data / "files").glob(pattern))]
    for name, path in paths:
        profiles = read_profiles(path)
        for row in np.random.default_rng(seed).permutation(len(profiles.samples))[:each]:
            yield name, pd.Series(profiles.values[row], profiles.features, dtype=float)


def in_units(counts: pd.Series, rng: np.random.Generator) -> dict[str, pd.Series]:
    length = gene_table()["length"].reindex(counts.index)
    # A pipeline's own lengths are never quite the reader's.
    rate = counts / (length.fillna(length.median()) * rng.lognormal(0, 0.3, len(length)))
    quartile = counts[counts > 0].quantile(0.75)
    return {
        "counts": counts,
        "normalised counts": counts / quartile * 1000,
        "cpm": counts / counts.sum() * 1e6,
        "tpm": rate / rate.sum() * 1e6,
        "fpkm": rate / counts.sum() * 1e9,
        "fpkm-uq": rate / quartile * 1e9,
    }


def trials(data: Path, each: int, seed: int) -> pd.DataFrame:
    rng, records = np.random.default_rng(seed), []
    for source, counts in real_samples(data, each, seed):
        subsets = {
            "all": np.ones(len(counts), dtype=bool),
            "coding": gene_table()["coding"].reindex(counts.index).to_numpy(),
            "two thirds": rng.random(len(counts)) < 2 / 3,
            "expressed": (counts > counts.sum() / 1e6).to_numpy(),
        }
        for unit, full in in_units(counts, rng).items():
            for scale, convert in SCALES.items():
                genes = rng.choice(list(subsets))
                truth = full[subsets[genes]]
                read = read_profiles(convert(truth).round(4).to_frame("s"))
                high = (truth > truth[truth > 0].median()).to_numpy()
                error = np.abs(np.log2(np.maximum(read.values[0, high], 1e-9) / truth[high])).median()
                exact = unit.replace("normalised ", "").replace("-uq", "")
                record = {"source": source, "unit": unit, "scale": scale, "genes": genes, "read": read.unit}
                record["values recovered"] = error < 0.1
                record["per length right"] = read.per_length == (exact in ("tpm", "fpkm"))
                record["name right"] = read.unit.removeprefix("log_") == exact
                record["right or unsure"] = record["name right"] or not read.receipt.unit_sure
                record["sure"] = read.receipt.unit_sure
                records.append(record)
    return pd.DataFrame(records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="folder with cohorts/ and files/")
    parser.add_argument("--samples", type=int, default=5, help="samples from each cohort")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    table = trials(options.data, options.samples, options.seed)
    scores = ["values recovered", "per length right", "name right", "right or unsure", "sure"]
    for column in ("source", "unit", "scale", "genes"):
        print(table.groupby(column, sort=False)[scores].mean().to_string(float_format="{:.1%}".format), "\n")
    print(f"All {len(table):,} conversions\n{table[scores].mean().to_string(float_format='{:.1%}'.format)}")


if __name__ == "__main__":
    main()
