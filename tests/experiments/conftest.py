"""A small cohort whose classes each raise the genes of one term."""

import numpy as np
import pandas as pd
import pytest

from graphgonet_core import RECIPES, load_ontology, read_cohort
from graphgonet_core.profiles import gene_table
from graphgonet_core.training.preparation import prepare
from graphgonet_core.training.splits import split


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("cohort"), np.random.default_rng(0)
    genes = gene_table().dropna(subset="length")["symbol"].drop_duplicates().to_numpy()[:600]
    numbers = np.repeat([0, 1, 2], [60, 35, 15])
    samples = [f"secret-{number}" for number in range(len(numbers))]
    raised = np.arange(600)[:, None] // 20 == numbers
    counts = rng.poisson(rng.lognormal(6, 1, (600, 1)) * rng.lognormal(0.9 * raised, 0.4))
    pd.DataFrame(counts, pd.Index(genes, name="gene"), samples).to_csv(folder / "counts.csv")
    table = {"sample": samples, "label": np.array(["a", "b", "c"])[numbers], "tissue": ["skin", "gut"] * 55}
    pd.DataFrame(table).to_csv(folder / "labels.csv", index=False)
    terms = [f"[Term]\nid: T:{n}\nname: term {n}\nis_a: P:{n // 2}\n" for n in range(30)]
    parents = [f"[Term]\nid: P:{n}\nname: parent {n}\n" for n in range(15)]
    (folder / "terms.obo").write_text("\n".join(["format-version: 1.2\n", *terms, *parents]))
    sets = ("\t".join([f"T:{n}", f"term {n}", *genes[20 * n : 20 * n + 20]]) for n in range(30))
    (folder / "sets.gmt").write_text("\n".join(sets))
    return folder


@pytest.fixture(scope="session")
def cohort(files):
    return read_cohort(files / "counts.csv", files / "labels.csv", unit="counts")


@pytest.fixture(scope="session")
def ontology(files):
    return load_ontology(files / "terms.obo", files / "sets.gmt")


@pytest.fixture(scope="session")
def prepared(cohort, ontology):
    """The training set, the test samples' genes and their classes."""
    rows, test = split(cohort.table, 0)
    data, _, normaliser, _ = prepare(cohort, rows, ontology, RECIPES["paper"])
    return data, normaliser.transform(cohort.profiles, test), cohort.table["label"].factorize()[0][test]
