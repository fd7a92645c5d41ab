from xml.etree import ElementTree

import plotly.graph_objects as go
import pytest
from pypdf import PdfReader

import graphgonet_core as gg
from graphgonet_core.experiments.results import SHIPPED, Results
from graphgonet_core.figures.static.chart import draw_chart
from graphgonet_core.figures.style import plotly_text
from graphgonet_core.snsvm import Result


@pytest.fixture(scope="module")
def calls(leukaemia_model, leukaemia):
    """For each public figure, its arguments and a text that it must show."""
    model, module_result, studies = leukaemia_model, Result.load(), Results.load(SHIPPED[1])
    b, t = model.explain(leukaemia.profiles.take([0, 127]))
    term, module = t.evidence.terms[0], module_result.module()
    word = term.heading.split()[0]
    return {
        "relevance_chart": ([t], word),
        "probability_chart": ([t], "%"),
        "gene_chart": ([t], "CD3D"),
        "subgraph_network": ([t], word),
        "neighbour_chart": ([t], "This sample"),
        "cohort_chart": ([[b, t], 4], t.sample),
        "map_chart": ([[b, t]], "T"),
        "pair_chart": ([b, t, 4], t.sample),
        "accuracy_chart": ([model], " of "),
        "confusion_chart": ([model], str(model.test.confusion.loc["B", "B"])),
        "calibration_chart": ([model], "n = "),
        "learning_chart": ([model], "Epoch"),
        "frequency_chart": ([model, "T", 3], "Against"),
        "class_term_chart": ([model, 2], "against"),
        "selection_chart": ([model], "Never"),
        "dendrogram_chart": ([model], "Distance"),
        "module_map": ([module_result], "Sparsity"),
        "stability_bars": ([module_result], "Share of resamples"),
        "module_network": ([module], module.genes["symbol"].iloc[0]),
        "ratio_figure": ([studies], "Terms drawn at random"),
        "size_figure": ([studies], "Linear SVM"),
    }


def svg_text(path):
    return "\n".join(text.text or "" for text in ElementTree.parse(path).iterfind(".//{*}text"))


@pytest.mark.parametrize(
    "name",
    [
        name
        for name in gg.__all__
        if "figures" in gg._MODULES[name] and name not in {"save_figure", "score_bars"}
    ],
)
def test_each_figure_is_one_call_and_can_be_saved(calls, tmp_path, name):
    arguments, text = calls[name]
    gg.save_figure(getattr(gg, name)(*arguments), tmp_path / "figure.svg")
    assert text in svg_text(tmp_path / "figure.svg")


def test_a_terms_genes_can_be_given_whole_or_as_rows(calls):
    (explanation,), _ = calls["gene_chart"]
    detail = explanation.term(explanation.evidence.terms[0].id)
    assert gg.gene_chart(detail, 3).to_json() == gg.gene_chart(detail.genes.head(3)).to_json()


def bars(**layout):
    names = [plotly_text(name) for name in ("<b>$x$ & y", "second")]
    traces = [
        go.Bar(y=names, x=x, orientation="h", name=name) for name, x in [("one", [2, -1]), ("two", [3, 4])]
    ]
    return go.Figure(traces, layout)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("relative", [(0, 2, 0), (0, -1, 1), (2, 3, 0), (0, 4, 1)]),
        ("group", [(0, 2, -0.2), (0, -1, 0.8), (0, 3, 0.2), (0, 4, 1.2)]),
    ],
)
def test_bars_start_and_end_where_plotly_puts_them(mode, expected):
    (axes,) = draw_chart(bars(barmode=mode), 400).axes
    drawn = [(bar.get_x(), bar.get_width(), round(bar.get_center()[1], 9)) for bar in axes.patches]
    assert drawn == expected


def test_a_heat_maps_cells_follow_the_axis_order():
    heat = go.Heatmap(z=[[1], [2], [3]], y=["a", "b", "c"], colorscale="Blues")
    (axes,) = draw_chart(go.Figure(heat, {"yaxis": {"categoryarray": ["c", "a", "b"]}}), 400).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["c", "a", "b"]
    assert axes.collections[0].get_array().ravel().tolist() == [3, 1, 2]


def test_the_formats_and_a_name_stays_text(tmp_path):
    for suffix in ("svg", "PDF", "png", "html"):
        gg.save_figure(bars(title="My title"), tmp_path / f"a.{suffix}", dpi=50)
    for text in (svg_text(tmp_path / "a.svg"), PdfReader(tmp_path / "a.PDF").pages[0].extract_text()):
        assert "<b>$x$ & y" in text and "My title" in text
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert '"showSendToCloud": false' in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_what_cannot_be_drawn_is_refused_and_the_old_file_kept(tmp_path):
    (tmp_path / "a.svg").write_text("earlier")
    with pytest.raises(gg.InputError, match="pie trace"):
        gg.save_figure(go.Figure(go.Pie(values=[1])), tmp_path / "a.svg")
    with pytest.raises(gg.InputError, match="must end in"):
        gg.save_figure(bars(), tmp_path / "a.doc")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
