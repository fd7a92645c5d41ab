import gzip
import io
import zipfile

import pandas as pd
import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.ontology import load_ontology
from graphgonet_core.profiles import Upload

OBO = r"""format-version: 1.2
data-version: releases/2024-05-06
ontology: go

[Term]
id: GO:0000001
name: root ! a comment
namespace: biological_process
def: "Says \"all\"! Really." [PMID:1]
relationship: has_part GO:0000003 ! leaf

[Term]
id: GO:0000002
name: poly{A} middle
namespace: biological_process
alt_id: GO:0000020
is_a: GO:0000001 {source="x"} ! root
relationship: part_of GO:0000001

[Term]
id: GO:0000003
name: leaf
namespace: biological_process
relationship: part_of GO:0000020
relationship: regulates GO:0000001
is_a: GO:0000009

[Term]
id: GO:0000004
name: obsolete, replaced
is_obsolete: true
replaced_by: GO:0000003

[Term]
id: GO:0000005
name: obsolete for good
is_obsolete: true

[Term]
id: GO:0000009
name: a function
namespace: molecular_function

[Typedef]
id: part_of
name: part of
is_a: overlaps
"""
# taxon, Entrez id, accession, symbol, term, evidence, qualifier
ANNOTATIONS = [
    ("9606", "7157", "P04637", "OLD_NAME", "GO:0000003", "IDA", "involved_in"),
    ("9606", "7157", "P04637", "OLD_NAME", "GO:0000003", "IEA", ""),
    ("9606", "1956", "A0A000X000", "EGFR", "GO:0000020", "IEA", ""),
    ("9606", "672", "P38398", "BRCA1", "GO:0000004", "IDA", ""),
    ("9606", "672", "P38398", "BRCA1", "GO:0000005", "IDA", ""),
    ("9606", "672", "P38398", "BRCA1", "GO:0000009", "IDA", ""),
    ("9606", "4609", "P01106", "MYC", "GO:0000001", "IDA", "NOT|involved_in"),
    ("10090", "9606", "P01108", "Myc", "GO:0000001", "IDA", ""),
]
GAF = "!gaf-version: 2.2\n" + "".join(
    f'DB\t{accession}\t{symbol}\t{qualifier}\t{term}\tPMID:1\t{evidence}\t\tP\t"odd\t\tprotein\t'
    f"taxon:{taxon}|taxon:9606\t20240101\tX\n"
    for taxon, _, accession, symbol, term, evidence, qualifier in ANNOTATIONS
)
GENE2GO = "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\tGO_term\tPubMed\tCategory\n" + "".join(
    f"{taxon}\t{gene}\t{term}\t{evidence}\t{qualifier}\tname\t-\tProcess\n"
    for taxon, gene, _, _, term, evidence, qualifier in ANNOTATIONS
)
EDGES = "child\tparent\nrepair\tall\ngrowth\tall\n"
GMT = "repair\tMends DNA\tTP53\tBRCA1\ngrowth\tna\tEGFR\tMYC\tnonsense\n"
REACTOME = "R-HSA-1\tR-HSA-2\nR-MMU-1\tR-MMU-2\n"


def file(text, name="file.txt"):
    return Upload(name, text.encode())


def pairs(table):
    return sorted(map(tuple, table.to_numpy()))


def test_the_shipped_biological_process():
    go = load_ontology("bp")
    assert (go.name, go.version) == ("GO biological process", "2026-01-23")
    assert go.terms.loc["GO:0042438", "name"] == "melanin biosynthetic process"
    assert set(go.terms.index) - set(go.edges["child"]) == {"GO:0008150"}
    members = go.propagated().groupby("term")["gene"]
    assert "7299" in set(members.get_group("GO:0042438"))  # tyrosinase
    assert set(members.get_group("GO:0008150")) == set(go.annotations["gene"])


@pytest.mark.parametrize(
    "annotations", [GAF, GENE2GO, GENE2GO.replace("\t", ",")], ids=["gaf", "gene2go", "csv"]
)
def test_obo_with_annotations(annotations):
    go = load_ontology(Upload("x", gzip.compress(OBO.replace("\n", "\r\n").encode())), file(annotations))
    assert go.version == "2024-05-06"
    assert go.terms["name"].tolist() == ["root", "poly{A} middle", "leaf"]
    assert go.terms["definition"].iloc[0] == 'Says "all"! Really.'
    assert pairs(go.edges) == [
        ("GO:0000002", "GO:0000001"),
        ("GO:0000003", "GO:0000001"),
        ("GO:0000003", "GO:0000002"),
    ]
    assert pairs(go.annotations) == [("GO:0000002", "1956"), ("GO:0000003", "672"), ("GO:0000003", "7157")]
    assert "GO:0000005" in go.notes[0]
    assert "NOT" in go.notes[1]


def test_evidence_and_namespace():
    without = load_ontology(file(OBO), file(GAF), exclude_evidence=["iea"])
    assert pairs(without.annotations) == [("GO:0000003", "672"), ("GO:0000003", "7157")]
    assert pairs(load_ontology(file(OBO), file(GAF), namespace="mf").annotations) == [("GO:0000009", "672")]
    assert len(load_ontology(file(OBO), file(GAF), namespace="all").terms) == 4


def test_a_later_relation_gives_way_to_avoid_a_cycle():
    go = load_ontology(file(OBO), file(GAF), relations=["is_a", "part_of", "regulates", "has_part"])
    assert ("GO:0000003", "GO:0000001") in pairs(go.edges)
    assert len(go.edges) == 3
    assert "1 has_part" in go.notes[0]


@pytest.mark.parametrize(
    "edges",
    [
        EDGES,
        "Our terms\n\nParent;Child;Weight\nall;repair;1\nALL; growth ;2\n;all;\nall;repair;1\n",
        "term,parent_id\nall,NA\nrepair,all\ngrowth,all\n",
        "repair all\ngrowth all\n",
        "# parents first\nsource,target\nall,repair\nall,growth\n",
    ],
)
def test_edge_lists_as_people_write_them(edges):
    assert pairs(load_ontology(file(edges), file(GMT)).edges) == [("growth", "all"), ("repair", "all")]


@pytest.mark.parametrize(
    "sets",
    [
        GMT,
        "REPAIR,,tp53,672,\n\nGrowth,,ENSG00000146648,MYC,\n",
        "repair\tTP53\tBRCA1\ngrowth\tEGFR\tMYC\n",
        "repair\t2\tTP53\tBRCA1\ngrowth\t9\tEGFR\tMYC\n",
        "gene,term\nTP53,repair\nBRCA1,repair\nEGFR,growth\nMYC,growth\n",
        "repair,TP53,TAS\nrepair,BRCA1,TAS\ngrowth,EGFR,IDA\ngrowth,MYC,IDA\n",
    ],
)
def test_gene_sets_as_people_write_them(sets):
    expected = [("growth", "1956"), ("growth", "4609"), ("repair", "672"), ("repair", "7157")]
    assert pairs(load_ontology(file(EDGES), file(sets)).annotations) == expected


def test_a_description_defines_a_named_term():
    terms = load_ontology(file(EDGES), file(GMT)).terms
    assert pairs(terms[["name", "definition"]]) == [("all", ""), ("growth", ""), ("repair", "Mends DNA")]


def test_reactome_keeps_human_pathways_and_human_genes():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("sets.gmt", "HIV infection\tR-HSA-2\tCD4\tIL8\ttat\tNP\tUL2\n")
    names = file("R-MMU-1\tMouse disease\tMus musculus\nR-HSA-1\tDisease\tHomo sapiens\n")
    reactome = load_ontology(file(REACTOME), Upload("sets.zip", archive.getvalue()), names=names)
    assert reactome.name == "Reactome"
    assert reactome.terms["name"].to_dict() == {"R-HSA-1": "Disease", "R-HSA-2": "HIV infection"}
    assert pairs(reactome.edges) == [("R-HSA-2", "R-HSA-1")]
    assert pairs(reactome.annotations) == [("R-HSA-2", "3576"), ("R-HSA-2", "920")]


def test_reactome_mapping_file():
    rows = [("920", "R-HSA-2", "TAS"), ("7157", "R-HSA-2", "IEA"), ("12504", "R-MMU-2", "IEA")]
    mapping = "".join(f"{g}\t{t}\thttps://reactome.org/x\tHIV\t{e}\tA species\n" for g, t, e in rows)
    reactome = load_ontology(file(REACTOME), file(mapping), exclude_evidence=["IEA"])
    pd.testing.assert_frame_equal(reactome.annotations, pd.DataFrame({"term": ["R-HSA-2"], "gene": ["920"]}))
    assert reactome.terms.loc["R-HSA-2", "name"] == "HIV"


@pytest.mark.parametrize(
    ("ontology", "annotations", "options", "message"),
    [
        (EDGES + "all\trepair\n", GMT, {}, "its own ancestor: (all → repair → all|repair → all → repair)"),
        ("repair\tgrowth\ngrowth\tall\n", GMT, {}, "not clear which column"),
        (GMT, EDGES, {}, "hierarchy first"),
        ("child,parent\n", GMT, {}, "no edges"),
        ("", GMT, {}, "empty"),
        (EDGES, None, {}, "has no genes"),
        (EDGES, "other\tx\tTP53\n", {}, "none of the hierarchy's terms"),
        (EDGES, "", {}, "none of the hierarchy's terms"),
        (EDGES, "repair\tx\tnonsense\n", {}, "no human gene"),
        (EDGES, GAF, {}, "not in the hierarchy"),
        (EDGES, GMT, {"exclude_evidence": ["IEA"]}, "no evidence codes"),
        (EDGES, GMT, {"names": file("a\tb\n")}, "names none of the terms"),
        ("R-MMU-1\tR-MMU-2\n", GMT, {}, "no human pathways"),
        ("format-version: 1.2\n", GAF, {}, r"no \[Term\]"),
        (OBO, GAF.replace("9606", "10090"), {}, "no annotations of human genes"),
        (OBO, GENE2GO + "9606\t1", {}, "cut short"),
        (OBO, GAF, {"namespace": "cc"}, "Choose all, biological_process"),
        (OBO, GAF, {"relations": ["isa"]}, "has_part, is_a"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause(ontology, annotations, options, message):
    with pytest.raises(InputError, match=message):
        load_ontology(file(ontology), None if annotations is None else file(annotations), **options)


@pytest.mark.parametrize(
    ("name", "message"), [("kegg", "one of default, bp, mf"), ("reactome", "fetch reactome")]
)
def test_names_that_lead_nowhere(name, message, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHGONET_CACHE", str(tmp_path))
    with pytest.raises(InputError, match=message):
        load_ontology(name)
