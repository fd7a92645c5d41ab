"""Rebuild the cell types' gene sets from the Human Protein Atlas's lists, which are unranked and long.

    python benchmarks/cell_type_genes.py FOLDER

FOLDER has hpa_cell_types.gmt.gz, hpa_tissues.gmt.gz and hpa_tissue_profiles.parquet. The rule, which
docs/knowledge.md states, reads no tumour and no label.
"""

import argparse
import gzip
from pathlib import Path

import pandas as pd

from graphgonet_core.genes.table import resolve_genes
from graphgonet_core.locations import KNOWLEDGE

MOST_GENES = 200
LEAST_NTPM = 3
LEAST_FOLD = 2


def read_gmt(path: Path) -> dict[str, list[str]]:
    with gzip.open(path, "rt") as lines:
        return {name: genes for name, _, *genes in (line.rstrip("\n").split("\t") for line in lines)}


def candidates(listed: list[str], home: list[str], profiles: pd.DataFrame) -> pd.DataFrame:
    """The listed genes that can be seen in a tissue where the cell lives, with their `fold` over the others."""
    levels = profiles[profiles.index.isin(listed)]
    at_home, elsewhere = levels[home].max(axis=1), levels.drop(columns=home)
    visible = (at_home >= LEAST_NTPM) & (at_home >= LEAST_FOLD * elsewhere.median(axis=1))
    return pd.DataFrame({"fold": (at_home + 1) / (elsewhere.mean(axis=1) + 1)})[visible]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    atlas = read_gmt(folder / "hpa_cell_types.gmt.gz") | read_gmt(folder / "hpa_tissues.gmt.gz")
    profiles = pd.read_parquet(folder / "hpa_tissue_profiles.parquet").set_index("gene").astype(float)
    types = pd.read_csv(KNOWLEDGE / "cell_types.tsv", sep="\t", index_col="term").dropna(subset="atlas_sets")
    found = {
        term: candidates(
            [gene for name in row["atlas_sets"].split(";") for gene in atlas[name]],
            row["home_tissues"].split(";"),
            profiles,
        )
        for term, row in types.iterrows()
    }
    pairs = pd.concat(found, names=["term"]).reset_index()
    pairs["gene"] = resolve_genes(pairs["gene"].tolist())
    pairs = pairs.dropna()
    sharing = pairs.groupby("gene")["term"].transform("size")
    pairs["specificity"] = pairs["fold"] / sharing
    best = pairs.sort_values(["term", "specificity", "gene"], ascending=[True, False, True])
    best = best.groupby("term").head(MOST_GENES)
    best[["term", "gene"]].to_csv(
        KNOWLEDGE / "cell_type_genes.tsv.gz",
        sep="\t",
        index=False,
        compression={"method": "gzip", "mtime": 0},
    )
    print(f"{len(best):,} links of {best['gene'].nunique():,} genes to {len(types)} cell types")


if __name__ == "__main__":
    main()
