"""The default ontology, its pruning, and the joining of others."""

import re

import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.genes.table import resolve_genes
from graphgonet_core.ontology import join_ontologies, load_ontologies, load_ontology, term_url
from graphgonet_core.ontology.pruning import pruned
from tests.graphs import graph_of, ontology_of


@pytest.fixture(scope="module")
def default():
    return load_ontology()


def members(ontology):
    return ontology.propagated().groupby("term")["gene"].agg(set).to_dict()


def test_the_default_has_three_branches_with_a_root_each(default):
    roots = default.terms.drop(default.edges["child"].unique())
    assert roots["source"].tolist() == ["GO", "Cell type", "Hallmark"]
    ends = default.edges.apply(lambda column: column.map(default.terms["source"]))
    assert ends["child"].equals(ends["parent"])
    added = default.terms[default.terms["source"] != "GO"]
    assert added["definition"].str.endswith(".").all()
    assert added["name"].is_unique
    assert set(load_ontology("cell-types").annotations["term"]) <= set(added.index)


def test_cell_types_are_short_and_have_their_textbook_markers(default):
    sets = default.annotations.groupby("term")["gene"].agg(set)
    assert sets.filter(like="CELL:").map(len).between(50, 200).all()
    markers = {
        "astrocyte": "GFAP",
        "oligodendrocyte-precursor": "OLIG2",
        "prostatic": "KLK3",
        "thyroid": "TG",
    }
    for cell, gene in zip(markers, resolve_genes(list(markers.values())), strict=True):
        assert gene in sets[f"CELL:{cell}"]
    # The atlas lists GFAP for granulocytes, as it compares them only with other blood cells.
    assert resolve_genes(["GFAP"])[0] not in sets["CELL:granulocyte"]


def test_misleading_names_are_gone_and_tissue_functions_stay(default):
    names = set(default.terms["name"])
    misleading = re.compile(
        "cocaine|ethanol$|xenobiotic|behavior|embryo|blood pressure|chondrocyte|^regulation"
    )
    assert not list(filter(misleading.search, names))
    assert "prostate gland development" not in names
    assert {"melanin biosynthetic process", "keratinization", "response to hypoxia", "Hypoxia"} <= names


def test_a_pruned_term_leaves_its_genes_and_children_to_its_parents():
    edges = [("response to cocaine", "stress"), ("repair", "response to cocaine"), ("stress", "root")]
    edges += [("digestion", "root"), ("wrapper", "root"), ("clotting", "wrapper")]
    genes = {"response to cocaine": "ab", "repair": "c", "stress": "d", "digestion": "ef", "clotting": "gh"}
    before = ontology_of(edges, genes)
    after = pruned(before)
    assert after.edges.to_numpy().tolist() == [
        ["clotting", "root"],
        ["digestion", "root"],
        ["repair", "stress"],
        ["stress", "root"],
    ]
    assert members(after) == {term: members(before)[term] for term in after.terms.index}


def test_a_gene_feeds_each_branch_that_has_it():
    first = ontology_of([("GO:0000002", "GO:0000001")], {"GO:0000002": "xy"})
    second = ontology_of([("CELL:a", "CELL:all")], {"CELL:a": "xz"})
    graph = graph_of(join_ontologies(first, second))
    fed = graph.terms.iloc[graph.links.rows[graph.features[graph.links.members] == "x"]]
    assert fed["source"].to_dict() == {"CELL:a": "Cell type", "GO:0000002": "GO"}


def test_names_files_and_gene_sets_are_joined(tmp_path):
    (tmp_path / "mine.gmt").write_text("Repair\tMends DNA\tBRCA1\tBRCA2\nGuard\t\tTP53\tMDM2\n")
    (tmp_path / "edges.csv").write_text("child,parent\na,top\n")
    (tmp_path / "genes.gmt").write_text("a\t\tEGFR\tKRAS\n")
    parts = ["Hallmarks", tmp_path / "mine.gmt", tmp_path / "edges.csv"]
    joined = load_ontologies(parts, [tmp_path / "genes.gmt"])
    assert joined.name == "hallmarks, mine.gmt and edges.csv"
    assert joined.terms["source"].value_counts().to_dict() == {"Hallmark": 58, "mine.gmt": 3, "edges.csv": 2}
    assert members(joined)["mine.gmt"] == {"672", "675", "7157", "4193"}
    with pytest.raises(InputError, match="1 in all, not 2"):
        load_ontologies(parts, [tmp_path / "genes.gmt"] * 2)
    with pytest.raises(InputError, match="cannot be joined, as both have"):
        load_ontologies(["hallmarks", "hallmarks"])


@pytest.mark.parametrize(
    ("term", "url"),
    [
        ("HALLMARK_HYPOXIA", "https://www.gsea-msigdb.org/gsea/msigdb/cards/HALLMARK_HYPOXIA"),
        ("HALLMARK:immunity", None),
        ("CELL:astrocyte", None),
    ],
)
def test_only_a_term_with_a_page_has_a_link(term, url):
    assert term_url(term) == url
