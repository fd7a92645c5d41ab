import pytest

from graphgonet_core import figures, read_profiles
from graphgonet_core.locations import EXAMPLES


@pytest.fixture(scope="module")
def rectum(demo_model):
    return demo_model.explain(read_profiles(EXAMPLES / "tcga_rectum_examples.tsv.gz"))[0]


@pytest.mark.parametrize(("versus", "width"), [(None, 850), ("NORMAL", 350)])
def test_the_bars_add_up_to_the_score_with_one_bar_a_group(rectum, versus, width):
    chart, evidence = figures.relevance_chart(rectum, versus=versus, width=width), rectum.why(versus=versus)
    assert sum(x for trace in chart.data for x in trace.x) == pytest.approx(evidence.score)
    places = {term: y for trace in chart.data[:2] for term, y in zip(trace.customdata, trace.y, strict=True)}
    assert places == {term.id: places[term.group] for term in evidence.terms}
    assert len(set(places.values())) == len(evidence.groups)
    assert f"{evidence.score:+.2f}" in chart.layout.annotations[-1].text


def test_with_two_classes_each_keeps_its_colour(leukaemia, leukaemia_model):
    b, t = (
        {trace.name: trace.marker.color for trace in figures.relevance_chart(each).data[:2]}
        for each in leukaemia_model.explain(leukaemia.profiles.take([0, -1]))
    )
    assert list(b) == ["For B", "For T"] and list(t) == ["For T", "For B"] and b == t


def test_the_subgraph_is_a_page_of_its_own_in_which_names_stay_text(rectum):
    network = figures.subgraph_network(rectum)
    assert {term.id for term in rectum.evidence.terms} <= set(network.get_nodes())
    network.add_node("</script><b>", title="<a href>")
    page = figures.network_html(network)
    assert page.count("</script>") == 2 and "<script src" not in page and "<link" not in page
