from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import Upload, read_profiles


@pytest.fixture(scope="module")
def long(panel):
    return panel.reset_index().melt("gene", var_name="sample", value_name="count")


@pytest.mark.parametrize("order", list(permutations(["sample", "gene", "count"])))
def test_any_order_of_columns_and_rows(order, long, panel, read_text, by_symbol):
    shuffled = long[list(order)].sample(frac=1, random_state=0)
    for profiles in read_text(shuffled.to_csv(index=False)), read_profiles(shuffled):
        assert by_symbol(profiles).to_dict() == panel.to_dict()


SAVED = {
    "unforeseen headings": lambda t: t.set_axis(["Merkmal", "wer", "Wert"], axis=1).to_csv(index=False),
    "no header": lambda t: t.to_csv(index=False, header=False),
    "a total": lambda t: t.to_csv(index=False) + "Total,,99999\n",
    "row numbers": lambda t: t.to_csv(),
    "a coarser column": lambda t: t.assign(group=t["sample"].eq("P1").map({True: "T", False: "N"})).to_csv(),
    "a second measure": lambda t: t.assign(TPM=t["count"] / 7).to_csv(index=False),
    "an age": lambda t: t.rename(columns={"count": "value"}).assign(age=t["sample"].str[1] + "0").to_csv(),
    "measures in rows": lambda t: (
        t.assign(tpm=t["count"] / 7).melt(["gene", "sample"], var_name="measure").to_csv(index=False)
    ),
    "Parquet": lambda t: t.astype({"sample": "category"}).to_parquet(),
}


@pytest.mark.parametrize("how", SAVED)
def test_however_it_was_saved(how, long, panel, by_symbol):
    data = SAVED[how](long)
    profiles = read_profiles(Upload("long", data if isinstance(data, bytes) else data.encode()))
    assert by_symbol(profiles).to_dict() == panel.to_dict()


@pytest.mark.parametrize("title", ["sample", "patient_id", "nr"])
def test_numbered_samples(title, long, panel, read_text, by_symbol):
    numbered = long.assign(sample=long["sample"].str[1]).rename(columns={"sample": title})
    for columns in ["gene", title, "count"], [title, "gene", "count"]:
        found = by_symbol(read_text(numbered[columns].to_csv(index=False)))
        assert found.to_dict() == panel.set_axis(list("123"), axis=1).to_dict()


def test_two_columns_name_a_sample_together(long, panel, by_symbol):
    table = long.assign(
        patient=long["sample"].map({"P1": "A", "P2": "A", "P3": "B"}),
        tissue=long["sample"].map({"P1": "tumour", "P2": "normal", "P3": "tumour"}),
    ).drop(columns="sample")
    expected = panel.set_axis(["A tumour", "A normal", "B tumour"], axis=1)
    assert by_symbol(read_profiles(table)).to_dict() == expected.to_dict()


def test_a_series_by_sample_and_gene_with_gaps(panel, by_symbol):
    gaps = panel.mask(np.eye(*panel.shape, dtype=bool))
    found = by_symbol(read_profiles(gaps.T.stack()))
    np.testing.assert_array_equal(found.loc[panel.index], gaps)


def test_uneven_lone_and_gene_like_samples(long, panel, by_symbol):
    found = by_symbol(read_profiles(long.iloc[: len(panel) + 20]))
    assert found["P1"].to_dict() == panel["P1"].to_dict() and found["P2"].count() == 20
    assert read_profiles(long[long["sample"] == "P2"]).samples == ("P2",)
    renamed = long.replace({"P1": "T1", "P2": "C2", "P3": "C3"}).rename(columns={"sample": "id"})
    assert read_profiles(renamed).samples == ("T1", "C2", "C3")


def test_stacked_samples_without_names_are_not_summed(long):
    with pytest.raises(InputError, match="most genes occur 3 times"):
        read_profiles(long.drop(columns="sample"))


def test_a_genes_transcripts_are_still_summed(panel, by_symbol):
    parts = [panel[["P1"]].iloc[::step].assign(exon=f"E{step}") for step in (1, 2, 3, 4)]
    expected = pd.concat(parts).groupby("gene")["P1"].sum()
    table = pd.concat(parts).assign(P1=lambda t: t["P1"] + np.arange(len(t)) / 1e4)
    np.testing.assert_allclose(by_symbol(read_profiles(table)).loc[expected.index, "P1"], expected, atol=1)
