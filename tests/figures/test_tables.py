from dataclasses import replace

import numpy as np
import pytest

from graphgonet_core import InputError, read_profiles
from graphgonet_core.explanation.neighbours import neighbours
from graphgonet_core.figures.relevance import bars
from graphgonet_core.figures.tables import call_row, calls_table, compare, relevance_table
from graphgonet_core.locations import EXAMPLES


@pytest.fixture(scope="module")
def breast(demo_model):
    return demo_model.explain(read_profiles(EXAMPLES / "tcga_breast_examples.tsv.gz"))


def first(explanations, label):
    return next(each for each in explanations if each.call.label == label)


def test_a_sample_out_of_scope_gives_no_class_and_no_evidence(breast):
    declined = replace(
        breast[0], call=replace(breast[0].call, status="out_of_scope", label=None, candidates=())
    )
    table = calls_table(map(call_row, [declined, breast[1]]))
    assert table.loc[0, ["Call", "Label", "Probability", "Strongest term"]].isna().all()
    assert relevance_table([declined, breast[1]]).columns.get_level_values("position").tolist() == [1]
    assert relevance_table([declined]).empty
    with pytest.raises(InputError, match="out of scope"):
        compare(breast[1], declined)


def test_no_table_shows_certainty(breast):
    assert calls_table(map(call_row, breast))["Probability"].max() <= 0.999


def test_the_strongest_term_is_the_first_bar(breast, demo_model):
    for each in (each for each in breast if each.call.label):
        assert call_row(each)["Strongest term"] == bars(demo_model, each.evidence)[0].name


def test_the_heat_map_holds_each_samples_own_relevances(breast):
    table = relevance_table(breast)
    for (position, sample, _), column in table.droplevel("heading").items():
        own = breast[position].evidence.table["relevance"]
        shared = own.index.intersection(column.index)
        assert sample == breast[position].sample and len(shared)
        np.testing.assert_allclose(column[shared], own[shared], rtol=1e-5)


def test_two_samples_are_compared_on_one_question(breast):
    tumour, normal = first(breast, "BRCA"), first(breast, "NORMAL")
    table = compare(tumour, normal)
    for column, each in [("first", tumour), ("second", normal)]:
        expected = each.why("BRCA", versus="NORMAL").terms[0]
        assert table.loc[expected.id, column] == pytest.approx(expected.relevance)
    assert table["first"].sum() > max(table["second"].sum(), 0)


def test_neighbours_are_the_most_similar_by_cosine(breast, demo_model):
    tumour, stored = first(breast, "BRCA"), demo_model.reference.relevances
    dense = np.zeros((len(demo_model.reference.patients), len(demo_model.graph)))
    dense[stored["row"], stored["term"]] = stored["relevance"]
    own = tumour.relevance_profile()
    cosines = dense @ own / np.linalg.norm(dense, axis=1) / np.linalg.norm(own)
    near = neighbours(tumour)
    np.testing.assert_allclose(near.patients["similarity"], np.sort(cosines)[::-1][:60], atol=1e-5)
    assert near.nearest["label"].mode()[0] == "BRCA"
    on_map = np.hypot(*(near.patients[["x", "y"]] - near.position).T.to_numpy())
    assert (on_map <= np.sqrt(2 - 2 * near.patients["similarity"]) + 1e-4).all()
