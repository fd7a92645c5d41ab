import gzip

import numpy as np
import pandas as pd
import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.profiles import Upload, gene_table, read_profiles, resolve_genes

OTHERS = "EGFR,70\nMYC,900\nKRAS,45\n"


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("ENSG00000182378.14_PAR_Y", "PLCXD1"),
        ("ENSGR0000182378.1", "PLCXD1"),
        ("ENSG00000141510_TP53", "TP53"),
        ("ENST00000269305.9", "TP53"),
        ("NM_000546.6", "TP53"),
        ("7157.0", "TP53"),
        ("WRONG|7157", "TP53"),
        ("TP53|999999999", "TP53"),
        ("TP53 (7157)", "TP53"),
        ("HGNC:11998", "TP53"),
        ("P04637-2", "TP53"),
        (" her2 ", "ERBB2"),
        ("MLL", "KMT2A"),
        ("SEPT2", "SEPTIN2"),
        ("HLA.A", "HLA-A"),
    ],
)
def test_every_kind_of_id_resolves(name, symbol):
    assert gene_table().loc[resolve_genes([name])[0], "symbol"] == symbol


def test_shared_aliases_and_nonsense_resolve_to_nothing():
    assert resolve_genes(["SEP2", "", "?", "ENSG99999999999"]).tolist() == [None] * 4
    assert len(resolve_genes([])) == 0


def test_every_current_symbol_is_its_own_gene():
    assert (resolve_genes(gene_table()["symbol"].tolist()) == gene_table().index).all()


def test_duplicates_are_summed_but_copies_and_stray_aliases_are_not(read_text, by_symbol):
    profiles = read_text(f"gene,a\nTP53,100\n7157,20\nTP53,100\nTP53,\nP53,5000\nfoo,1\nAPC,\n{OTHERS}")
    values, receipt = by_symbol(profiles)["a"], profiles.receipt
    assert values["TP53"] == 120 and np.isnan(values["APC"])
    assert (receipt.rows, receipt.matched, receipt.merged, receipt.unmatched) == (10, 5, 3, 2)
    assert receipt.mapping.set_index("input").loc["P53", "how"] == "alias of a gene that has its own row"


@pytest.mark.parametrize(
    "date", ["7-Sep", "Sep-07", "07. Sep", "2021-09-07 00:00:00", "9/7/2021", "07.09.2021", "44446"]
)
def test_a_date_with_one_reading_is_mended(date, read_text, by_symbol):
    profiles = read_text(f"gene,a\n{OTHERS}{date},55\n")
    assert by_symbol(profiles)["a"]["SEPTIN7"] == 55
    assert "SEPTIN7" in profiles.receipt.notes[0]


def test_a_date_with_two_readings_is_reported(read_text, by_symbol):
    profiles = read_text(f"gene,a\n{OTHERS}1-Mar,55\n2-Mar,66\nMTARC2,77\n")
    assert by_symbol(profiles)["a"].drop(["EGFR", "MYC", "KRAS"]).to_dict() == {"MARCHF2": 66, "MTARC2": 77}
    assert "1-Mar (MARCHF1 or MTARC1)" in profiles.receipt.notes[1]


def test_mouse_files_are_named_as_such(panel):
    mouse = panel.rename(lambda s: s.capitalize().replace("Znf", "Zfp"))
    mouse = mouse[~mouse.index.str.contains("orf|Hla|Linc|Kiaa|Tp53|^Ca\\d")]
    ensembl = panel.set_axis([f"ENSMUSG{i:011}" for i in range(len(panel))])
    shared_only = mouse[~mouse.index.str.startswith("Zfp")]
    for frame in mouse, mouse.rename(str.upper), mouse.T, ensembl, ensembl.T, shared_only:
        with pytest.raises(InputError, match="mouse"):
            read_profiles(frame)


def test_human_symbols_in_title_case_are_read(panel, by_symbol):
    assert by_symbol(read_profiles(panel.rename(str.capitalize))).to_dict() == panel.to_dict()


def test_the_shipped_platform_needs_no_map():
    profiles = read_profiles(EXAMPLES / "leukaemia.tsv.gz")
    assert (profiles.kind, profiles.unit, profiles.values.shape) == ("probe", "log_intensity", (128, 12625))
    assert profiles.genes.set_index("feature").loc["1000_at"].tolist() == ["5595", "MAPK3"]
    assert profiles.values[0, 0] == pytest.approx(2**7.597, rel=1e-5)


def test_other_platforms_use_a_given_or_fetched_map(read_text, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHGONET_CACHE", str(tmp_path))
    text = "probe,a\n201746_at,7.5\n201983_s_at,8.25\n200000_s_at,9.5\n"
    pairs = "201746_at\t7157\n201983_s_at\t1956\n200000_s_at\t1\n200000_s_at\t2\n"
    unmapped = read_text(text)
    assert len(unmapped.features) == 3 and unmapped.genes.empty

    frame = pd.DataFrame({"symbol": ["TP53", "EGFR"]}, ["201746_at", "201983_s_at"])
    given = [read_text(text, probe_map=table) for table in (Upload("map", pairs.encode()), frame)]
    (tmp_path / "probes_x.tsv.gz").write_bytes(gzip.compress(f"probe_id\tentrez_id\n{pairs}".encode()))
    for profiles in *given, read_text(text):
        assert profiles.genes["symbol"].tolist() == ["TP53", "EGFR"]
    with pytest.raises(InputError, match="gives no gene"):
        read_text(text, probe_map=Upload("map", b"probe,gene\nother_at,TP53\n"))


def test_numbered_probes_follow_their_map(read_text):
    probes = Upload("map", b"ID,Gene Symbol\n8012257,TP53\n8132860,EGFR\n")
    profiles = read_text("id,a\n8012257,7.5\n8132860,8.25\n", probe_map=probes)
    assert profiles.kind == "probe" and profiles.genes["symbol"].tolist() == ["TP53", "EGFR"]


@pytest.mark.parametrize("first", [1, 7892501])
@pytest.mark.parametrize("turn", [False, True])
def test_numbered_probes_are_known_by_their_map(first, turn, panel, read_text):
    frame = panel.set_axis(["01005", "01010", "03002"], axis=1).set_axis(range(first, first + len(panel)))
    probe_map = pd.DataFrame({"gene": panel.index}, frame.index.astype(str)).iloc[::2]
    table = frame.T if turn else frame
    for profiles in read_profiles(table, probe_map=probe_map), read_text(table.to_csv(), probe_map=probe_map):
        assert (profiles.kind, profiles.samples) == ("probe", tuple(frame))
        assert profiles.genes["symbol"].tolist() == probe_map["gene"].tolist()
        np.testing.assert_array_equal(profiles.values, frame.T)


def test_old_transcripts_are_known_and_unknown_ones_are_counted(read_text, by_symbol):
    rows = (
        "ENST00000269305.4,70\nENST00000413465.2,20\nMSTRG.7|EGFR,6\nENST09999999999.1,4\n__no_feature,50\n"
    )
    profiles = read_text(f"Name,count\n{rows}")
    assert by_symbol(profiles)["patient"].to_dict() == {"TP53": 90, "EGFR": 6}
    assert profiles.receipt.unmapped_share == pytest.approx(0.04)
    assert [note.kind for note in profiles.receipt.notes] == ["unmapped"]


def test_files_with_the_same_ids_share_nothing_else(read_text, by_symbol):
    copied, summed = (read_text(f"gene,a\nTP53,5\nTP53,{n}\nEGFR,70\n") for n in (5, 6))
    assert [by_symbol(profiles)["a"]["TP53"] for profiles in (copied, summed)] == [5, 11]
    assert "copy" in copied.receipt.mapping["how"][1] and summed.receipt.mapping["how"][1] == "symbol"
