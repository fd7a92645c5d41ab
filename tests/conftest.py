import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from graphgonet_core import load_model, read_cohort, train
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.profiles import Upload, gene_table, read_profiles

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def demo_model():
    return load_model()


@pytest.fixture(scope="session")
def leukaemia():
    return read_cohort(
        EXAMPLES / "leukaemia.tsv.gz", EXAMPLES / "leukaemia.labels.tsv", label_column="lineage"
    )


@pytest.fixture(scope="session")
def leukaemia_model(leukaemia):
    return train(leukaemia, members=5, device="cpu", name="Leukaemia lineage")


@pytest.fixture(scope="session")
def leukaemia_folder(leukaemia_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "leukaemia"
    leukaemia_model.save(folder)
    return folder


@pytest.fixture(scope="session")
def breast_counts():
    """Real whole-number counts, Entrez ids x three samples."""
    profiles = read_profiles(EXAMPLES / "tcga_breast_examples.tsv.gz")
    return pd.DataFrame(np.rint(profiles.values[:3].T).astype(int), profiles.features, ["P1", "P2", "P3"])


@pytest.fixture(scope="session")
def panel(breast_counts):
    """A few hundred of those genes by symbol: quick to write and read."""
    some = breast_counts.iloc[::50]
    return some.set_axis(pd.Index(gene_table()["symbol"][some.index], name="gene"))


@pytest.fixture(scope="session")
def read_text():
    def read(text, name="patient.txt", **options):
        return read_profiles(Upload(name, text.encode()), **options)

    return read


@pytest.fixture(scope="session")
def by_symbol():
    def frame(profiles):
        return pd.DataFrame(profiles.values.T, profiles.genes["symbol"].tolist(), list(profiles.samples))

    return frame


@pytest.fixture(scope="session")
def rectum_counts():
    """Two rectal tumours, genes x samples."""
    table = pd.read_table(EXAMPLES / "tcga_rectum_examples.tsv.gz", index_col=0)
    return table.set_axis(["R1", "R2"], axis=1)


@pytest.fixture(scope="session")
def mixed_bag(rectum_counts, breast_counts):
    """Genes x samples: a rectal tumour, a breast tumour, and values dealt to the wrong genes."""
    table = rectum_counts.set_axis(rectum_counts.index.str.split("|").str[-1])[["R1"]].round()
    table = table.join(breast_counts["P1"].rename("B1"), how="inner")
    return table.assign(noise=np.random.default_rng(0).permutation(table["R1"])).rename_axis("gene")


@pytest.fixture
def demo_loaded_once(monkeypatch, demo_model):
    """Commands get the session's demo model."""
    monkeypatch.setattr("graphgonet_core.api.load_model", lambda folder: demo_model)
