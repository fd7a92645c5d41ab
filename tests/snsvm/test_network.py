import gzip

import pandas as pd
import pytest
from scipy import sparse

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import Upload, gene_table
from graphgonet_core.snsvm import fetched_string, read_network

WEIGHTED = {("MDM2", "TP53"): 0.999, ("ATM", "TP53"): 0.7}
LINKS = """protein1 protein2 coexpression combined_score
9606.ENSP01 9606.ENSP02 0 999
9606.ENSP02 9606.ENSP01 0 999
9606.ENSP01 9606.ENSP03 62 700
9606.ENSP02 9606.ENSP03 0 699
"""
INFO = """#string_protein_id\tpreferred_name\tprotein_size\tannotation
9606.ENSP01\tTP53\t393\tA suppressor; of tumours, mostly
9606.ENSP02\tMDM2\t497\tA ligase
9606.ENSP03\tATM\t3056\tA kinase
"""


def edges_of(source, **options):
    network = read_network(
        Upload("edges.txt", source.encode()) if isinstance(source, str) else source, **options
    )
    assert (network.adjacency != network.adjacency.T).nnz == 0
    symbols = gene_table()["symbol"][network.genes].tolist()
    upper = sparse.triu(network.adjacency, format="dok")
    return {tuple(sorted([symbols[a], symbols[b]])): weight for (a, b), weight in upper.items()}


@pytest.mark.parametrize(
    "text",
    [
        "TP53\tMDM2\t0.999\nATM\tTP53\t0.7\n",
        "7157 4193 999\n472 7157 700\n",
        "Our network;;\n\nFrom;To;Weight\ntp53;mdm2;0,999\n;;\n ATM ;TP53;0,7\n",
        "score,P1,P2\n999,TP53,MDM2\n700,ATM,ENSG00000141510\n",
        '"a","b","weight"\n"1","TP53","MDM2",0.999\n"2","ATM","TP53",0.7\n',
        "#node1\tnode2\thomology\tcombined_score\nTP53\tMDM2\t0\t0.999\nATM\tTP53\t0\t0.700\n",
        "symbol_a,symbol_b,combined_score,entrez_a,entrez_b\nold,MDM2,999,7157,4193\nATM,older,700,472,7157\n",
        "a,b,weight\nTP53,MDM2,0.5\nMDM2,TP53,0.999\nATM,ATM,1\nATM,MDM2,0\nATM,nonsense,1\nATM,TP53,0.7\n",
    ],
)
def test_any_form_of_the_same_edges_gives_the_same_network(text):
    assert edges_of(text, min_weight=0.7) == edges_of(text) == WEIGHTED


@pytest.mark.parametrize(
    "text", ["TP53 pp MDM2\nATM pp TP53\n", "source,target,pubmed\nTP53,MDM2,1535557\nATM,TP53,9733514\n"]
)
def test_edges_without_weights_weigh_one(text):
    assert edges_of(text) == dict.fromkeys(WEIGHTED, 1)


def test_strings_download_is_read_with_the_names_beside_it(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHGONET_CACHE", str(tmp_path))
    assert fetched_string() is None
    (tmp_path / "9606.protein.links.v12.0.txt.gz").write_bytes(gzip.compress(LINKS.encode()))
    with pytest.raises(InputError, match=r"protein\.info"):
        read_network(fetched_string())
    (tmp_path / "9606.protein.info.v12.0.txt.gz").write_bytes(gzip.compress(INFO.encode()))
    assert edges_of(fetched_string()) == WEIGHTED
    assert edges_of(fetched_string(), min_weight=0.4) == WEIGHTED | {("ATM", "MDM2"): 0.699}
    assert edges_of(LINKS.replace(" ", ","), proteins=Upload("info.txt", INFO.encode())) == WEIGHTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("TP53\nMDM2\nATM\n", "two columns"),
        ("a,b,weight\nTP53,MDM2,-0.5\nATM,TP53,1\n", "TP53, MDM2 has the weight '-0.5'"),
        ("a,b,weight\nTP53,MDM2,high\nATM,TP53,1\n", "weight 'high'"),
        ("a,b,weight\nTP53,MDM2,\nATM,TP53,1\n", "weight ''"),
        ("a,b,weight\nTP53,MDM2,0\n", "no usable edge"),
        ("TP53 pp MDM2 ATM\nATM pp CHEK2\nATM pp BRCA1\n", "more cells"),
        ("Trp53,Mdm2\nAtm,Chek2\nAtm,Brca1\n", "mouse"),
        (LINKS.replace("9606.ENSP", "10090.ENSMUSP"), "taxon 9606"),
        (LINKS[:-10], "not a whole STRING"),
        (LINKS.splitlines()[0] + "\n", "no usable edge"),
    ],
)
def test_bad_files_are_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        edges_of(text)


def test_a_dataframe_reads_as_its_file_would():
    edges = pd.DataFrame({"from": ["TP53", "TP53"], "to": ["MDM2", "ATM"], "weight": [0.9, 0.2]})
    network = read_network(edges, min_weight=0.5)
    assert (network.genes.tolist(), network.adjacency[0, 1]) == (["4193", "7157"], 0.9)


def test_an_unknown_gene_in_the_first_row_is_reported_like_any_other():
    network = read_network(Upload("edges.csv", b"a,b,weight\nNOSUCH,MDM2,1\nTP53,ATM,1\nTP53,MDM2,1"))
    assert network.notes == ("Rows with an unknown gene were left out (1): NOSUCH.",)
