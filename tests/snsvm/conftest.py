"""A made-up cohort of counts whose classes differ in one known chain of genes."""

import numpy as np
import pandas as pd
import pytest

from graphgonet_core.ontology import Ontology
from graphgonet_core.profiles import Upload, gene_table, read_cohort
from graphgonet_core.snsvm import Settings, analyse, read_network


class World:
    """Genes 0-14 are raised in "ill" and 15-29 in "other"; the last ten are silent. Chains have 15 genes."""

    def __init__(self):
        table = gene_table()
        self.genes = table.index[table["coding"] & table["length"].notna()][500:12500:40].tolist()
        self.edges = "a,b\n" + "".join(
            f"{self.genes[i]},{self.genes[i + 1]}\n" for i in range(299) if i % 15 != 14
        )
        self.network = read_network(Upload("chains.csv", self.edges.encode()))
        terms = [f"T:{i}" for i in range(20)]
        self.ontology = Ontology(
            "Chains",
            "1",
            pd.DataFrame({"name": [*terms, "first two"], "definition": ""}, [*terms, "T:parent"]),
            pd.DataFrame({"child": terms[:2], "parent": "T:parent"}),
            pd.DataFrame({"term": np.repeat(terms, 15), "gene": self.genes}),
        )
        self.settings = Settings((50, 3), (0, 10), folds=3, repeats=2, shuffles=19)

    def tables(self, labels, *, seed=0, effect=1.5, twice=False):
        """Expression and labels; `twice` measures each patient two times, almost alike."""
        rng, labels = np.random.default_rng(seed), np.array(labels)
        logs = np.random.default_rng(0).uniform(7, 11, 300) + rng.normal(0, 0.5, (len(labels), 300))
        logs[labels == "ill", :15] += effect
        logs[labels == "other", 15:30] += effect
        logs[:, -10:] = -1
        patients = np.repeat(np.arange(len(labels)), 1 + twice)
        samples = [f"secret-{i}" for i in range(len(patients))]
        counts = pd.DataFrame(rng.poisson(2 ** logs[patients]).T, pd.Index(self.genes, name="gene"), samples)
        return counts, pd.DataFrame({"sample": samples, "label": labels[patients], "patient": patients})

    def read(self, counts, table):
        return read_cohort(counts, Upload("labels.csv", table.to_csv(index=False).encode()), unit="counts")

    def analyse(self, cohort, settings=None, **options):
        return analyse(cohort, self.network, settings or self.settings, ontology=self.ontology, **options)


@pytest.fixture(scope="package")
def world():
    return World()


@pytest.fixture(scope="package")
def cohort(world):
    counts, table = world.tables(["ill"] * 9 + ["well"] * 13)
    return world.read(counts, table[:-1])  # the unlabelled sample is named in the cohort's notes


@pytest.fixture(scope="package")
def result(world, cohort):
    return world.analyse(cohort)
