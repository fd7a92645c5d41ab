import anndata
import numpy as np
import pandas as pd
import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.profiles import Upload, parse_conditions, read_cohort, read_labels, read_profiles


def labels(text):
    return Upload("labels.txt", text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "sample,label\nP1,case\nP2,control\nP3,case\n",
        "\ufeffOur study, 2024\n\nDiagnosis;Age;Sample ID\ncase;61;p3\n;;\ncontrol ;50;p2\ncase;47;p1\n",
        "Probe,Gruppe\nP1,case\nP2,control\nP3,Case\nP1,case\n",
        "Nummer,Gruppe\nP1,case\nP2,control\nP3,case\n",
        "P1\tcase\nP2\tcontrol\nP3\tcase\n",
        '"x"\n"P1" "case"\n"P2" "control"\n"P3" "case"\n',
        "#Identifier\tKind\n#STRING\tSTRING\nSAMPLE_ID\tSUBTYPE\nP1\tcase\nP2\tcontrol\nP3\tcase\n",
        "3 2 1\n# control case\n1 0 1\n",
        "3 2 1\n# case control\nx y x\n",
    ],
)
def test_label_files_as_people_write_them(text, panel):
    table = read_cohort(panel, labels(text)).table
    assert table["label"].tolist() == ["case", "control", "case"]
    assert table["sample"].tolist() == table["patient"].tolist() == ["P1", "P2", "P3"]


def test_what_does_not_match_is_named_and_the_rest_stays_aligned(panel):
    frame = panel.assign(P4=panel["P1"] + 1)
    cohort = read_cohort(frame, labels("sample,label\nP4,b\nP2,a\nP3,NA\nP9,a\n"))
    assert cohort.profiles.samples == ("P2", "P4") and cohort.table["label"].tolist() == ["a", "b"]
    np.testing.assert_array_equal(cohort.profiles.values, frame[["P2", "P4"]].T)
    assert [note.split(": ")[1] for note in cohort.notes] == ["P1.", "P3.", "P9."]
    for rows in [1], np.array([False, True]), slice(1, None):
        part = cohort.take(rows)
        assert part.table.loc[0, "sample"] == part.profiles.samples[0] == "P4"
        np.testing.assert_array_equal(part.profiles.values, frame[["P4"]].T)


def test_patients_come_from_a_column_or_the_barcode(panel):
    frame = panel.set_axis(["TCGA.A7.A13D.01A", "TCGA.A7.A13D.11A", "X007"], axis=1)
    text = (
        "id,label,Donor,Organ\nTCGA-A7-A13D-11,normal,,breast\nTCGA-A7-A13D-01,tumour,,Breast\n7,tumour,D1,\n"
    )
    table = read_cohort(frame, labels(text)).table
    assert table["label"].tolist() == ["tumour", "normal", "tumour"]
    assert table["patient"].tolist() == ["TCGA-A7-A13D", "TCGA-A7-A13D", "D1"]
    assert table["tissue"].tolist() == ["Breast", "Breast", ""]


def test_two_label_columns_need_a_choice():
    files = EXAMPLES / "leukaemia.tsv.gz", EXAMPLES / "leukaemia.labels.tsv"
    assert list(read_labels(files[1])) == ["sample", "lineage", "molecular"]
    with pytest.raises(InputError, match="lineage, molecular"):
        read_cohort(*files)
    assert read_cohort(*files, label_column="Lineage").table["label"].value_counts().to_dict() == {
        "B": 95,
        "T": 33,
    }


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("sample,label\nQ1,a\nQ2,b\n", {}, "Only 0 of the 3 samples .* P1.* Q1"),
        ("sample,label\nP1,a\nP1,b\nP2,a\n", {}, "more than one label for P1"),
        ("sample,label\nP1,a\nP2,b\n", {"patient_column": "who"}, "no column 'who'"),
        ("sample\nP1\nP2\n", {}, "no column of labels"),
        ("2 2 1\n# a b\n0 1\n", {}, "2 labels for 3 samples"),
    ],
)
def test_unusable_labels_name_their_fault(text, options, message, panel):
    with pytest.raises(InputError, match=message):
        read_cohort(panel, labels(text), **options)


def test_a_folder_of_single_samples_keeps_missing_genes_missing(panel, by_symbol, tmp_path):
    for number, sample in enumerate(panel):
        (tmp_path / f"id{number}").mkdir()
        column = panel[sample].iloc[::-1].drop(panel.index[number]).rename("tumour")
        column.to_csv(tmp_path / f"id{number}" / f"{sample}.counts.txt.gz")
    (tmp_path / "MANIFEST.txt").write_text("id\tfilename\n")
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("File Name,label\n" + "".join(f"{sample}.counts.txt.gz,a\n" for sample in panel))
    profiles = read_cohort(tmp_path, sheet).profiles
    expected = panel.mask(np.eye(*panel.shape, dtype=bool))
    np.testing.assert_array_equal(by_symbol(profiles).loc[panel.index, panel.columns], expected)
    assert (profiles.receipt.file, profiles.receipt.matched) == ("3 files", len(panel))


def test_files_of_different_kinds_are_not_mixed(panel):
    files = [
        Upload("a.csv", panel[["P1"]].to_csv().encode()),
        Upload("b.csv", b"probe,P2\n1000_at,7.5\n1001_at,5.1\n"),
    ]
    with pytest.raises(InputError, match="one kind of value"):
        read_cohort(files, labels("sample,label\nP1,a\nP2,b\n"))


KINDS = pd.Series(pd.Categorical(["b", "a", "c"], categories=["c", "b", "a"]), ["P1", "P2", "P3"])


@pytest.mark.parametrize(
    "given",
    [
        KINDS[::-1],
        KINDS.to_dict(),
        KINDS.to_numpy(),
        KINDS.array,
        KINDS.tolist(),
        KINDS.reset_index(drop=True),
        KINDS[::-1].to_frame("kind"),
        KINDS[::-1].rename("label").rename_axis("id").reset_index(),
    ],
)
def test_labels_in_memory_become_plain_text(given, panel):
    table = read_cohort(panel, given).table
    assert table["label"].tolist() == ["b", "a", "c"] and table["label"].dtype == object


def test_labels_in_a_column_of_the_data(panel):
    annotated = anndata.AnnData(panel.T.astype(float), obs=pd.DataFrame({"kind": KINDS, "grade": [3, 1, 2]}))
    for data, column, expected in [
        (annotated, "kind", "bac"),
        (annotated, "grade", "312"),
        (panel.T.assign(kind=KINDS), "kind", "bac"),
        (panel.T.assign(grade=[3, 1, 2]), "grade", "312"),
    ]:
        cohort = read_cohort(data, column)
        assert cohort.table["label"].tolist() == list(expected)
        np.testing.assert_array_equal(cohort.profiles.values, panel.T)
    with pytest.raises(InputError, match="neither a file nor a column"):
        read_cohort(annotated, "stage")
    with pytest.raises(InputError, match="2 labels for 3 samples"):
        read_cohort(panel, ["a", "b"])


def test_a_named_column_stays_in_the_table(panel):
    text = "sample,label,study\nP1,a,S1\nP2,b,S1\nP3,a,S2\n"
    table = read_cohort(panel, labels(text), patient_column="Study").table
    assert table["study"].tolist() == table["patient"].tolist() == ["S1", "S1", "S2"]


def test_samples_are_kept_or_left_out_without_touching_the_profiles(panel):
    profiles, text = read_profiles(panel), labels("sample,label,study\nP1,a,S1\nP2,b,S1\nP3,a,S2\n")
    for options in (
        {"keep": parse_conditions(["Label=A", "study = s2"])},
        {"leave_out": {"study": "S1"}},
    ):
        for cohort in read_cohort(profiles, text, **options), read_cohort(profiles, text).where(**options):
            assert cohort.profiles.samples == ("P3",)
            np.testing.assert_array_equal(cohort.profiles.values, panel[["P3"]].T)
    np.testing.assert_array_equal(profiles.values, panel.T)
    with pytest.raises(InputError, match="No sample has study=S3"):
        read_cohort(profiles, text, keep={"study": ["S1", "S3"]})


def test_an_empty_sample_is_named_and_left_out(panel):
    cohort = read_cohort(panel.assign(P2=np.nan), KINDS)
    assert cohort.profiles.samples == ("P1", "P3") and [note.kind for note in cohort.notes] == ["empty"]
