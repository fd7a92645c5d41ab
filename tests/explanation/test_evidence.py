"""Headings, sources, directions and rivals."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from graphgonet_core import read_profiles
from graphgonet_core.explanation.evidence import TermEvidence
from graphgonet_core.explanation.key_genes import key_genes
from graphgonet_core.figures.patient import gene_chart
from graphgonet_core.figures.relevance import bars, relevance_numbers
from graphgonet_core.figures.subgraph import subgraph_layout
from graphgonet_core.figures.term_wording import drivers, key_genes_summary
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.model.headings import headings


@pytest.fixture(scope="module")
def rectal(demo_model):
    return demo_model.explain(read_profiles(EXAMPLES / "tcga_rectum_examples.tsv.gz"))[0]


def supporting(model, **terms_by_label):
    """Pretend that each class is supported by just these terms."""
    ids = model.graph.terms.index
    return patch.object(
        type(model), "supported", lambda _, label, tissue=None: ids.isin(terms_by_label.get(label, []))
    )


def genes_in(heading):
    return tuple(heading.removeprefix("Low ").replace(" (low)", "").split(", "))


def test_a_term_has_its_name_only_where_it_is_supported(demo_model, rectal):
    first, second = rectal.evidence.terms[:2]
    positions = [demo_model.term_number(term.id) for term in (first, second)]
    with supporting(demo_model, COADREAD=[first.id]):
        evidence, of_class = rectal.why(), headings(demo_model, "COADREAD", positions)
        expected = [first.name, evidence.terms[1].heading]
        assert genes_in(expected[1]) == second.genes[:3]
        assert [term.heading for term in evidence.terms[:2]] == expected
        assert [rectal.term(term.id).heading for term in (first, second)] == expected
        assert rectal.headings(positions) == expected
    assert relevance_numbers(evidence)["heading"].tolist()[:2] == expected
    assert of_class["heading"].iloc[0] == first.name
    assert genes_in(of_class["heading"].iloc[1]) == of_class["genes"].iloc[1][:3]
    assert of_class["small_print"].tolist() == [first.source, f"{second.source}: {second.name}"]
    assert {bar.name for bar in bars(demo_model, evidence) if bar.key in (first.id, second.id)} <= set(
        expected
    )
    boxes = {node.id: node for node in subgraph_layout(demo_model, evidence).nodes}
    assert " ".join(boxes[second.id].lines) == expected[1]
    assert second.name.split()[0] in boxes[second.id].small_lines[0]
    assert first.genes[0] in boxes[first.id].small_lines[0]


def test_a_rivals_own_term_has_its_name_only_against_that_rival(demo_model, rectal):
    term = rectal.evidence.terms[0]
    with supporting(demo_model, LUAD=[term.id]):
        assert rectal.term(term.id, versus="LUAD").heading == term.name
        assert not rectal.term(term.id).supported and not rectal.term(term.id, versus="LIHC").supported


def test_other_sources_leave_half_of_the_bars_to_the_gene_ontology(demo_model, rectal):
    strongest = np.argsort(-abs(rectal.relevance_profile()))[:8]
    sources = np.full(len(demo_model.graph), "GO", object)
    sources[strongest] = "Cell type"
    with patch.dict(vars(demo_model.graph), labels=demo_model.graph.labels._replace(sources=sources)):
        evidence = rectal.why()
    others = [term.id for term in evidence.terms if term.source != "GO"]
    assert others == demo_model.graph.terms.index[strongest[:5]].tolist()
    assert all(len({term.source for term in group}) == 1 for group in evidence.groups)
    rows = bars(demo_model, evidence)
    assert all(row.note.startswith(row.terms[0].source) for row in rows if row.terms)
    assert 2 * sum(row.note.startswith("GO") for row in rows) >= len(evidence.groups)
    assert sum(row.value for row in rows) == pytest.approx(rectal.evidence.score)


@pytest.mark.parametrize(
    ("lower", "supported", "expected"),
    [
        (("D",), True, "A, B, C higher"),
        (("A", "C"), True, "A, C lower; B higher"),
        (("D",), False, "genes higher"),
        (("B",), False, "A, C higher; B lower"),
    ],
)
def test_a_bar_gives_the_direction_of_the_genes_that_it_prints(lower, supported, expected):
    term = TermEvidence("T", "t", 1, 1, 0, "mixed", tuple("ABCD"), 0.3, "T", "t", supported, "GO", lower)
    assert drivers(term) == expected
    assert replace(term, lower=("D",)).in_words.startswith(
        "Its leading genes: A, B, C are higher and D is lower"
    )


def test_under_rather_than_genes_are_set_against_the_rival(rectal):
    for term in rectal.why(versus="ESCA").terms:
        genes = rectal.term(term.id, versus="ESCA").genes
        named = genes.set_index("symbol").loc[list(term.genes)]
        assert named.index[0] == genes["symbol"][genes["measured"]].iloc[0]
        assert tuple(named.index[named["expression"] < named["rival_mean"]]) == term.lower
        assert rectal.model.card.class_names["ESCA"] in term.in_words
    own = rectal.term(term.id, "ESCA").genes
    assert genes["rival_high"].to_dict() == pytest.approx(own["class_high"].to_dict())
    assert [trace.name for trace in gene_chart(genes.head(), names=["a", "b"]).data][:3] == [
        "a",
        "b",
        "This sample",
    ]


def test_key_genes_state_their_true_share(rectal):
    terms = rectal.evidence.terms
    parts = {}
    for term in terms:
        for gene in rectal.term(term.id).genes.query("measured").itertuples():
            parts[gene.symbol] = parts.get(gene.symbol, 0) + abs(gene.share * term.relevance)
    whole = sum(abs(term.relevance) for term in terms)
    expected = {symbol: parts[symbol] / whole for symbol in sorted(parts, key=parts.get)[-12:]}
    genes = key_genes(rectal)
    assert dict(zip(genes["symbol"], genes["share"], strict=True)) == pytest.approx(expected, rel=1e-4)
    assert set(genes["term"]) <= {term.heading for term in terms}
    assert key_genes_summary(genes).startswith(f"These 12 genes give {sum(expected.values()):.0%} of")


def test_probe_sets_of_one_gene_count_as_one(leukaemia, leukaemia_model):
    (explanation,) = leukaemia_model.explain(leukaemia.profiles.take([-1]))
    assert key_genes(explanation, 50)["symbol"].is_unique
    for term in explanation.evidence.terms:
        genes = explanation.term(term.id).genes
        shares = genes["share"].abs().groupby(genes["symbol"]).sum()
        assert (shares.idxmax(), shares.max()) == (
            term.genes[0],
            pytest.approx(term.top_gene_share, rel=1e-4),
        )


def test_the_subgraphs_boxes_do_not_overlap(demo_model, rectal):
    for versus in demo_model.classes:
        layout = subgraph_layout(demo_model, rectal.why(versus=None if versus == "COADREAD" else versus))
        centres = np.array([(node.x, node.y) for node in layout.nodes])
        sizes = np.array([(node.width, node.height) for node in layout.nodes])
        overlap = (abs(centres[:, None] - centres) < (sizes[:, None] + sizes) / 2).all(axis=2)
        assert overlap.sum() == len(layout.nodes)
        assert (centres - sizes / 2 >= 0).all() and (
            centres + sizes / 2 <= [layout.width, layout.height]
        ).all()
