import contextlib
import csv
import io

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import Upload, read_profiles

GENES = ["TP53", "EGFR", "MYC", "KRAS", "APC", "PTEN", "BRAF", "ALK"]
NAMES = [
    ["P1", "P2", "P3", "P4"],
    ["tumour", "normal", "relapse", "liver"],
    ["101", "102", "205", "330"],
    ["P1 (left)", "P2, repeat", 'P3 "b"', "P4;x"],
    ["P1_breast", "P2\n(repeat)", "P3\r\nnew\nbatch", "Müller"],
]
TITLES = [[], [["Run 7"]], [["Counts", "March"]], [["# made by a script"], []], [["Two\nlines", ""], [""]]]


def written(rows, separator=",", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    return Upload("table", text.getvalue().encode())


def tp53_by_sample(upload):
    profiles = read_profiles(upload)
    return dict(zip(profiles.samples, profiles.values[:, 0].tolist(), strict=True))


def body(count):
    return [[gene, *(1000 * (sample + 1) + row for sample in range(count))] for row, gene in enumerate(GENES)]


@settings(max_examples=250)
@given(
    names=st.sampled_from(NAMES),
    count=st.integers(2, 4),
    corner=st.sampled_from(["gene", "Gene\nID", "", "Name", "ensembl_gene_id", "Genname", "locus", "#id"]),
    titles=st.sampled_from(TITLES),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    damage=st.sampled_from(["none", "lose", "blank", "add", "lose two"]),
    where=st.integers(0, 4),
    padded=st.booleans(),
    closing=st.booleans(),
    symbols=st.sampled_from([None, "first", "last"]),
)
def test_each_name_keeps_its_own_values_or_the_file_is_refused(
    names, count, corner, titles, separator, quoting, damage, where, padded, closing, symbols
):
    assume(not (damage == "add" and padded))  # that is a sound table whose last sample is empty
    header, rows = [corner, *names[:count]], body(count)
    where %= len(header)
    match damage:
        case "lose":
            del header[where]
        case "lose two":
            del header[where], header[-1]
        case "blank":
            header[where] = ""
        case "add":
            header.insert(where + 1, "extra")
    if symbols:
        at = 1 if symbols == "first" else 9
        header.insert(0 if header[:1] != [corner] and at == 1 else at, "symbol")
        rows = [[*row[:at], row[0], *row[at:]] for row in rows]
    if padded:  # as a spreadsheet saves it
        width = max(len(header), len(rows[0]))
        titles, rows = ([row + [""] * (width - len(row)) for row in part] for part in (titles, rows))
        header += [""] * (width - len(header))
    table = [*titles, *([*row, ""] if closing else row for row in [header, *rows])]
    expected = {" ".join(name.split()): 1000 * (sample + 1) for sample, name in enumerate(names[:count])}
    upload = written(table, separator, quoting)
    if damage == "none":
        assert tp53_by_sample(upload) == expected
    with contextlib.suppress(InputError):
        found = tp53_by_sample(upload)
        assert all(expected[name] == value for name, value in found.items() if name in expected)


@pytest.mark.parametrize(
    ("header", "lead", "tail"),
    [
        (["P1", "P2", "P3"], [], []),
        (["tumour", "normal", "relapse"], [], []),
        (["control", "treated1", "treated2"], [], []),
        (["P1", "P2", "P3", ""], [], []),  # opened in a spreadsheet and saved again
        (["gene", "P1", "P2", "P3"], ["row"], []),
        (["P1", "P2", "P3", "kind"], [], ["coding"]),
    ],
)
def test_r_leaves_out_the_first_heading(header, lead, tail):
    rows = [[*(i + 1 for _ in lead), *row, *tail] for i, row in enumerate(body(3))]
    assert list(tp53_by_sample(written([header, *rows])).values()) == [1000, 2000, 3000]
    assert tp53_by_sample(written([header, *rows]))[header[len(lead)]] == 1000


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (["gene", "P1", "P2"], "3 headings .* 4 columns. A heading is missing"),
        (["gene", "P1", "P2", ""], "A heading is missing"),
        (["", "P1", "P2"], "A heading is missing"),
        (["Merkmal", "P1", "P2"], "A heading is missing"),
        (["gene", "P1"], "A heading is missing"),
        (["gene", "P1", "P2", "repeat", "P3"], "too many headings"),
    ],
)
def test_headings_that_do_not_fit_are_refused(header, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_profiles(written([header, *body(3)]))
    assert refusal.value.kind == "headings"


def test_a_first_sample_named_like_a_heading_is_a_sample(panel):
    frame = panel.set_axis(["Eugene", "Case", "P3"], axis=1).T
    assert read_profiles(Upload("a", frame.to_csv().encode())).samples == ("Eugene", "Case", "P3")


def test_a_line_break_in_a_workbooks_heading(panel, by_symbol):
    stream = io.BytesIO()
    panel.set_axis(["P1", "P2\n(repeat)", "P3"], axis=1).to_excel(stream)
    expected = panel.rename(columns={"P2": "P2 (repeat)"})
    assert by_symbol(read_profiles(Upload("a.xlsx", stream.getvalue()))).to_dict() == expected.to_dict()


def test_gct_goes_by_its_declared_counts():
    head = [
        ["#1.3"],
        [8, 2, 1, 2],
        ["id", "score", "A", "B"],
        ["age", "na", 50, 61],
        ["type", "na", "T", "N"],
    ]
    rows = [[row[0], 7.5, *row[1:]] for row in body(2)]
    assert tp53_by_sample(written(head + rows, "\t")) == {"A": 1000, "B": 2000}
    head[1][1] = 3
    with pytest.raises(InputError, match="declares 3 samples"):
        read_profiles(written(head + rows, "\t"))


def test_a_wide_table_is_read_as_a_narrow_one(breast_counts):
    frame = breast_counts.T.rename(index={"P2": 'P2, "b"'})
    profiles = read_profiles(Upload("wide.csv", (frame.to_csv() + "\nSource: us\n").encode()))
    found = pd.DataFrame(profiles.values, list(profiles.samples), profiles.features)
    pd.testing.assert_frame_equal(found, frame, check_dtype=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_keep_their_letters_and_lose_control_characters(encoding):
    text = written([["gene", "Müller_1", "José\x1b[31m\x07 2"], *body(2)]).data.decode()
    assert tp53_by_sample(Upload("a", text.encode(encoding))) == {"Müller_1": 1000, "José 2": 2000}
