import io

import numpy as np
import pandas as pd
import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import Upload, gene_table, read_profiles


@pytest.fixture(scope="module")
def counts(breast_counts):
    return breast_counts.iloc[::8].rename_axis("gene")


@pytest.fixture(scope="module")
def annotation(counts):
    rng, size = np.random.default_rng(0), len(counts)
    columns = {
        "Laenge": gene_table()["length"][counts.index].fillna(2000).to_numpy(),
        "span": rng.lognormal(10, 1.5, size).round(),
        "offset": rng.integers(1, 2e8, size),
        "gc": rng.uniform(35, 65, size).round(1),
        "pieces": rng.geometric(0.1, size),
        "p_of_test": rng.random(size),
        "effect": rng.normal(size=size),
        "coding": rng.integers(0, 2, size),
        "taxon": 9606,
    }
    return pd.DataFrame(columns, counts.index)


@pytest.mark.parametrize("logged", [False, True])
@pytest.mark.parametrize("samples", [["P1"], ["P1", "P2", "P3"]])
def test_numbers_that_are_not_expression_are_not_samples(samples, logged, counts, annotation):
    values = np.log2(counts[samples] + 1) if logged else counts[samples]
    profiles = read_profiles(annotation.join(values))
    assert list(profiles.samples) == samples and "Laenge, span" in profiles.receipt.notes[0]
    np.testing.assert_allclose(profiles.values, counts[samples].T, rtol=1e-4)


def test_poor_and_empty_samples_stay(counts, read_text):
    rng = np.random.default_rng(0)
    table = counts.assign(
        shuffled=rng.permutation(counts["P1"]),
        failed=rng.poisson(counts["P1"] / counts["P1"].sum() * 150),
        P4=rng.random(len(counts)) * 1000,
        zeros=0,
        nothing=None,
    )
    for profiles in (
        read_profiles(table),
        read_text(table.to_csv()),
        read_profiles(Upload("a", table.to_parquet())),
    ):
        assert list(profiles.samples) == list(table)
        assert profiles.empty.tolist() == [False] * 6 + [True, True]
        assert "These samples are empty: zeros, nothing." in profiles.receipt.notes


def test_another_measure_of_the_sample_is_no_second_patient(counts, read_text):
    one = counts["P1"]
    table = pd.DataFrame({"UniqueReads": one // 2, "mean_depth": one / 30, "TPM": one / 50})
    profiles = read_text(table.to_csv())
    assert profiles.samples == ("patient",)
    np.testing.assert_allclose(profiles.values[0], one / 50, rtol=1e-5)
    for titles in (
        ["spliced", "unspliced", "ambiguous"],
        ["alpha", "beta", "TPM"],
        ["frags_a", "tpm_adj", "fit"],
    ):
        with pytest.raises(InputError, match="several samples, or several measures of one"):
            read_profiles(table.set_axis(titles, axis=1))


@pytest.mark.parametrize(
    "names",
    [
        ["normal", "tumour"],
        ["tumour_value", "normal_value"],
        ["tumour_counts", "normal_counts"],
        ["Covington", "Crawford"],
    ],
)
def test_samples_named_with_such_words_are_samples(names, counts):
    assert list(read_profiles(counts[["P1", "P2"]].set_axis(names, axis=1)).samples) == names


def test_tables_side_by_side_need_one_order_of_genes(panel, read_text):
    def pasted(second):
        return pd.concat([panel["P1"].reset_index(), second.reset_index()], axis=1).to_csv(index=False)

    np.testing.assert_array_equal(read_text(pasted(panel["P2"])).values, panel[["P1", "P2"]].T)
    with pytest.raises(InputError, match="side by side"):
        read_text(pasted(panel["P2"].sort_values()))


def test_a_row_of_annotation_is_no_sample(counts, annotation):
    assert read_profiles(counts.join(annotation).T).samples == ("P1", "P2", "P3")


def test_numbers_stored_as_text_are_a_sample(counts):
    np.testing.assert_array_equal(read_profiles(counts.astype({"P2": str})).values, counts.T)


def test_bams_of_one_name_take_their_folders(counts, read_text):
    bams = [f"/data/{name}/star/Aligned.sortedByCoord.out.bam" for name in "ABC"]
    assert read_text(counts.set_axis(bams, axis=1).to_csv()).samples == ("A", "B", "C")


def workbook(**sheets):
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as book:
        for name, frame in sheets.items():
            frame.iloc[::3].to_excel(book, sheet_name=name)
    return Upload("book.xlsx", stream.getvalue())


def test_the_sheet_of_expression_is_read_and_not_the_largest(counts, annotation):
    profiles = read_profiles(workbook(genes=annotation, TPM=counts[["P1"]] / 50, counts=counts[["P1"]]))
    assert (
        profiles.samples == ("P1",) and profiles.receipt.notes[0] == "The sheet counts was read, and not TPM."
    )
    np.testing.assert_array_equal(profiles.values[0], counts["P1"].iloc[::3])


def test_a_sheet_for_each_patient_is_not_read_as_one(counts):
    with pytest.raises(InputError, match="different samples on the sheets A, B"):
        read_profiles(workbook(A=counts["P1"].rename("count"), B=counts["P2"].rename("count")))
