import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphgonet_core.errors import InputError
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


def test_probe_sets_and_genes_outside_the_model(leukaemia_model):
    assert search(leukaemia_model, "38319_AT").gene.symbol == "CD3D"
    assert search(leukaemia_model, "MIR21").gene.terms.empty


def test_refusals_name_the_cause(demo_model):
    with pytest.raises(InputError, match="GO:9999999 is not in this model's graph"):
        search(demo_model, "GO:9999999")
    with pytest.raises(InputError, match="300 characters"):
        search(demo_model, "a" * 301)


@settings(max_examples=30)
@given(query=st.text("ab(.*[\\|% é腫", max_size=6))
def test_any_text_is_searched_as_text(demo_model, query):
    terms = search(demo_model, query).terms
    assert terms.index.is_unique and (terms.empty or any(map(str.isalpha, query)))


def test_surroundings(demo_model):
    term = surroundings(demo_model, MELANIN)
    assert "melanoma" in term.genes.set_index("symbol").loc["TYR", "highest"]
    assert len(term.genes) == demo_model.graph.terms.loc[MELANIN, "genes"]
    assert MELANIN in surroundings(demo_model, term.parents.index[0]).children.index
