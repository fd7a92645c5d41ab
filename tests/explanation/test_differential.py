from dataclasses import replace

import pytest

from graphgonet_core import InputError
from graphgonet_core.explanation.differential import also_possible, candidates, find_types, rivals
from graphgonet_core.figures import wording
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.model.clinical import Clinical


@pytest.fixture(scope="module")
def with_odds(demo_model):
    """A real sample, given a call with these probabilities, likeliest first."""
    sample = demo_model.explain(EXAMPLES / "tcga_rectum_examples.tsv.gz")[0]

    def make(site=None, tissue=None, **odds):
        probabilities = dict.fromkeys(demo_model.classes, 1e-5) | odds
        call = replace(
            sample.call, label=next(iter(odds)), probabilities=probabilities, candidates=tuple(odds)
        )
        return replace(sample, call=replace(call, tissue=tissue, background=None), clinical=Clinical(site))

    return make


def test_nothing_unlikely_is_also_possible(with_odds):
    sample = with_odds(COADREAD=0.8, PAAD=0.19, LUAD=0.005)
    assert also_possible(sample.call) == ["PAAD"]
    assert "Also possible: pancreatic adenocarcinoma (19.0%)." in wording.grounds(sample)
    assert [(rival.label, rival.possible) for rival in rivals(sample)] == [("PAAD", True), ("LUAD", False)]


def test_named_types_take_the_place_of_the_leading_ones(with_odds):
    sample = with_odds(COADREAD=0.8, PAAD=0.19, LUAD=0.005)
    found = rivals(sample, ["BRCA", "COADREAD", "LUAD"])
    assert [rival.label for rival in found] == ["LUAD", "BRCA"]
    assert [(rival.evidence.target, rival.evidence.versus) for rival in found][1] == ("COADREAD", "BRCA")


def test_a_tumour_of_the_sampled_organ_is_always_weighed(with_odds):
    odds = {"PAAD": 0.004, "LUAD": 0.003}
    assert candidates(with_odds(site="liver", COADREAD=0.99, **odds, LIHC=0.001)) == [
        "COADREAD",
        "PAAD",
        "LIHC",
    ]
    assert candidates(with_odds(tissue="breast", NORMAL=0.99, **odds)) == ["NORMAL", "PAAD", "BRCA"]


def test_a_named_type_that_the_sex_rules_out_says_so(demo_model):
    sample = demo_model.explain(EXAMPLES / "tcga_rectum_examples.tsv.gz", sex="female")[0]
    found = rivals(sample, ["PRAD", "LUAD"])
    assert [(rival.label, rival.ruled_out) for rival in found] == [("LUAD", False), ("PRAD", True)]


def test_types_are_found_as_users_type_them(demo_model):
    assert find_types(demo_model, ["luad", " Breast Invasive Carcinoma", "LUAD"]) == ("LUAD", "BRCA")
    with pytest.raises(InputError, match="cannot name 'meningioma'"):
        find_types(demo_model, ["meningioma"])
    with pytest.raises(InputError, match="room for 3 types, not 4"):
        find_types(demo_model, demo_model.classes[:4])
