import pandas as pd
import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import SampleDetails, Upload, is_sample_sheet, read_sample_sheet


def sheet(text):
    return read_sample_sheet(Upload("sheet.csv", text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        "sample,site,sex,number\nP1,liver,female,B-7\nP2,,male,\nP9,,,\n",
        "Run 7\n\nGender;Biopsy Site;Sample ID;Case No.\nm;NA;p2;\nF;liver;p1;B-7\n?;unknown;P9;\n",
        "File name\tSEX\tTissue\tAccession\nP1.counts.tsv\tW\tliver\tB-7\nP2/quant.sf\tMale\t\t\nP9\t\t\t\n",
    ],
)
def test_sheets_as_people_write_them(text):
    samples = ["P1", "P2", "P3"]
    assert sheet(text).match(samples) == {
        "P1": SampleDetails("liver", "female", "B-7"),
        "P2": SampleDetails(sex="male"),
    }
    assert sheet(text).unused(samples) == ["P9"]


def test_a_dataframe_is_a_sheet():
    found = read_sample_sheet(pd.DataFrame({"sex": ["F", None]}, ["P1", "P2"])).match(["P2", "P1"])
    assert found == {"P1": SampleDetails(sex="female"), "P2": SampleDetails()}


def test_a_row_that_could_be_either_sample_is_given_to_neither():
    assert sheet("sample,sex\np_1,F\n").match(["P-1", "P.1"]) == {}
    assert sheet("sample,sex\nP-1,F\nP.1,M\n").match(["p_1"]) == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample,sex\nP1,1\n", "sex of P1 as '1'"),
        ("sample,sex\nP1,F\nP1,M\n", "two different rows for P1"),
        ("sample,age\nP1,60\n", "needs a column headed sample, and one of"),
        ("sample,biopsy site,specimen site\nP1,liver,lung\n", "several columns"),
    ],
)
def test_unusable_sheets_name_their_fault(text, message):
    with pytest.raises(InputError, match=message):
        sheet(text)


def test_a_sheet_is_told_from_expression(panel):
    assert is_sample_sheet(Upload("a.csv", b"Sample ID,Sex\nP1,F\n"))
    for frame in panel, panel.T.assign(sex="F").rename_axis("sample"):
        assert not is_sample_sheet(Upload("a.csv", frame.to_csv().encode()))
