import pytest
from graphgonet_dashboard.widgets.patient.examples import examples

from graphgonet_core import read_profiles


@pytest.mark.parametrize(("fixture", "real"), [("demo_model", 3), ("leukaemia_model", 0)])
def test_examples_are_what_they_say(fixture, real, request):
    model = request.getfixturevalue(fixture)
    *by_class, many, outside = examples(model)

    def calls(example):
        files = example.files()
        return [each.call for file in files for each in model.explain(read_profiles(file, unit=example.unit))]

    assert [calls(example)[0].label for example in by_class] == list(model.classes)
    assert sum(example.real for example in by_class) == real
    assert all(example.real != example.note.startswith("Not a patient") for example in [*by_class, outside])
    assert len(calls(many)) == (12 if real else len(model.classes))
    assert calls(outside)[0].status == "out_of_scope"
