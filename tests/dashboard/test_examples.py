import pytest
from graphgonet_dashboard.widgets.patient.examples import examples

from graphgonet_core import read_profiles
from graphgonet_core.explanation.markers import gene_levels


@pytest.mark.parametrize(("fixture", "real"), [("demo_model", 3), ("leukaemia_model", 0)])
def test_examples_are_what_they_say(fixture, real, request):
    model = request.getfixturevalue(fixture)
    offered = examples(model)
    by_class, (many, *_, outside) = offered[: len(model.classes)], offered[len(model.classes) :]

    def calls(example):
        files = example.files()
        return [each.call for file in files for each in model.explain(read_profiles(file, unit=example.unit))]

    assert [calls(example)[0].label for example in by_class] == list(model.classes)
    assert sum(example.real for example in by_class) == real
    assert all(example.real != example.note.startswith("Not a patient") for example in [*by_class, outside])
    assert len(calls(many)) == (12 if real else len(model.classes))
    assert calls(outside)[0].status == "out_of_scope"


def test_the_tumour_in_liver_is_marked_as_simulated_and_holds_both(demo_model):
    (example,) = (each for each in examples(demo_model) if "in liver" in each.title)
    (sample,) = demo_model.explain(example.files()[0])
    assert not example.real and all("imulated" in text for text in (example.title, sample.sample))
    assert all(level.height > 0.6 for level in gene_levels(sample, ["CDX2", "ALB"], []))
    assert (sample.call.label, sample.call.background.tissue) == ("COADREAD", "liver")
