import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphgonet_core.errors import InputError
from graphgonet_core.interpretation.bookmarks import bookmark, recall
from graphgonet_core.interpretation.search import search
from graphgonet_core.interpretation.surroundings import surroundings

MELANIN = "GO:0042438"


@pytest.mark.parametrize(
    "query",
    [
        *(MELANIN, " go:0042438 ", "GO_0042438", "GO 42438", "0042438", f"melanin ({MELANIN})"),
        *(
            f"https://amigo.geneontology.org/amigo/term/{MELANIN}",
            '"Melanin  biosynthetic process"',
            "biosynth melanin",
            "melanin biosynthesis",
        ),
    ],
)
def test_a_term_is_found_however_it_is_typed(demo_model, query):
    assert search(demo_model, query).terms.index[0] == MELANIN


def test_british_spelling_short_words_and_definitions(demo_model):
    names = search(demo_model, "B-cell receptor signalling").terms["name"]
    assert "B cell receptor signaling pathway" in names.tolist() and names.str.contains("B cell").all()
    assert MELANIN in search(demo_model, "allomelanins").terms.index


@pytest.mark.parametrize("query", ["TYR", "tyr", "7299", "ENSG00000077498.9"])
def test_a_gene_leads_to_exactly_the_terms_that_it_feeds(demo_model, query):
    gene, graph = search(demo_model, query).gene, demo_model.graph
    assert gene.symbol == "TYR" and gene.terms.loc[MELANIN, "direct"]
    feature = graph.features.get_loc(gene.id)
    for term in [*range(0, len(graph), 50), *graph.terms.index.get_indexer(gene.terms.index[:15])]:
        assert (feature in graph.features_below(term)) == (graph.terms.index[term] in gene.terms.index)


@pytest.mark.parametrize(
    ("query", "name"),
    [("apoptosis", "^apoptotic process$"), ("ERK", "ERK1"), ("mitosis", "mito[st]i"), ("NF-κB", "NF-kappaB")],
)
def test_endings_and_greek_letters_do_not_matter_and_terms_come_before_an_alias(demo_model, query, name):
    matches = search(demo_model, query)
    assert matches.terms["name"].head(2).str.contains(name).any() and not matches.genes_first


@pytest.mark.parametrize(
    ("alias", "symbol"),
    [
        ("p16", "CDKN2A"),
        ("p63", "TP63"),
        ("p40", "TP63"),
        ("PD1", "PDCD1"),
        ("pd-1", "PDCD1"),
        ("PSA", "KLK3"),
    ],
)
def test_a_shared_alias_offers_its_genes_and_chooses_none(demo_model, alias, symbol):
    matches = search(demo_model, alias)
    assert matches.genes.set_index("symbol").at[symbol, "matched"] == "alias" and matches.gene is None


@pytest.mark.parametrize(
    ("query", "symbol", "matched"),
    [("tyrosinase", "TYR", "name"), ("HER2", "ERBB2", "alias"), ("TTF1", "TTF1", "symbol")],
)
def test_a_name_a_symbol_or_an_unshared_alias_is_its_gene(demo_model, query, symbol, matched):
    matches = search(demo_model, query)
    assert (matches.gene.symbol, matches.genes["matched"].iloc[0]) == (symbol, matched)


@pytest.mark.parametrize(
    "query", ["cell cycle", "Apoptosis", "B-cell signalling", "p16", "keratin 7", "melan"]
)
def test_a_bookmark_has_only_an_id_and_numbers_and_repeats_the_search(demo_model, query):
    match = bookmark(demo_model, query)["match"]
    first, again = search(demo_model, query), search(demo_model, recall(demo_model, match))
    assert re.sub(r"(~\d+-\d+)+$", "", match) in {*first.terms.index, *first.genes.index}
    assert set(again.terms.index) == set(first.terms.index) and again.genes.equals(first.genes)


def test_what_finds_nothing_has_no_bookmark(demo_model):
    assert bookmark(demo_model, "cell cycle of Jane Roe") == {}
    assert bookmark(demo_model, "go_42438") == {"term": MELANIN}
    assert [recall(demo_model, match) for match in ("", "Jane", "Jane~0-4", f"{MELANIN}~9999-3")] == [""] * 4


def test_probe_sets_and_genes_outside_the_model(leukaemia_model):
    assert search(leukaemia_model, "38319_AT").gene.symbol == "CD3D"
    assert search(leukaemia_model, "MIR21").gene.terms.empty


def test_refusals_name_the_cause(demo_model):
    causes = {
        "GO:9999999": "Check the id",
        "GO:0005634": r"\(nucleus\) is a cellular component",
        "GO:0000002": "no longer used",
        "GO:0000001": "fewer than 10 of the model's genes",
    }
    for term, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            search(demo_model, term)
    with pytest.raises(InputError, match="300 characters"):
        search(demo_model, "a" * 301)


@settings(max_examples=15)
@given(query=st.text("ab(.*[\\|% é腫", max_size=6))
def test_any_text_is_searched_as_text(demo_model, query):
    terms = search(demo_model, query).terms
    assert terms.empty or bookmark(demo_model, query)
    assert terms.index.is_unique and (terms.empty or any(map(str.isalpha, query)))


def test_surroundings(demo_model):
    term = surroundings(demo_model, MELANIN)
    assert "melanoma" in term.genes.set_index("symbol").loc["TYR", "highest"]
    assert len(term.genes) == demo_model.graph.terms.loc[MELANIN, "genes"]
    assert MELANIN in surroundings(demo_model, term.parents.index[0]).children.index
