from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from graphgonet_core.figures.frequencies import class_term_figure, frequency_figure, histogram_figure
from graphgonet_core.interpretation.frequencies import (
    IN_USE,
    class_term_shares,
    class_terms,
    term_classes,
    term_totals,
    tissue_terms,
)

COLUMNS = ["label", "term", "positive", "negative", "relevance", "absolute", "shuffled", "shuffled_max"]


@pytest.fixture
def model(leukaemia_model):
    """Five members and 4 + 2 test samples: 20 chances for B and 10 for T."""
    rows = [
        ("B", 0, 6, 2, 2.0, 4.0, 4.0, 8.0),
        ("B", 1, 15, 0, 30.0, 30.0, 2.5, 5.0),
        ("B", 2, 0, 0, 0.0, 0.0, 5.0, 10.0),
        ("T", 0, 8, 1, 3.0, 4.5, 0.0, 0.0),
        ("T", 1, 1, 4, -1.0, 2.0, 0.0, 0.0),
        ("T", 3, 10, 0, 5.0, 5.0, 0.0, 0.0),
    ]
    patients = pd.DataFrame({"label": list("BBBBTT"), "predicted": list("BBBBTT")})
    reference = replace(
        leukaemia_model.reference, patients=patients, frequencies=pd.DataFrame(rows, columns=COLUMNS)
    )
    return replace(leukaemia_model, reference=reference)


def test_a_class_has_counts_shares_and_stars_only_above_the_highest_control(model):
    found = class_terms(model, "B")
    assert found.table.index.tolist() == model.graph.terms.index[[1, 0]].tolist()
    columns = ["selections", "maximum", "share", "mean_absolute_relevance", "above_controls"]
    assert found.table[columns].to_numpy().tolist() == [[15, 20, 0.75, 2, True], [8, 20, 0.4, 0.5, False]]
    figure = frequency_figure(found)
    assert [list(trace.x) for trace in figure.data[:5]] == [[15, 6], [0, 2], [2.5, 4], [5, 8], [2, 0.5]]
    assert ["★" in text for text in figure.layout.yaxis.ticktext] == [True, False]
    assert figure.layout.shapes[0].x0 == 20


def test_a_term_is_shown_in_every_class_as_a_share(model):
    found = term_classes(model, model.graph.terms.index[3])
    assert found.table["share"].to_dict() == {"T": 1, "B": 0}
    assert list(frequency_figure(found).data[0].x) == [1, 0]


def test_no_controls_means_no_stars(model):
    model = replace(model, card=model.card.model_copy(update={"controls": 0}))
    found = term_classes(model, model.graph.terms.index[3])
    assert not found.controlled and found.table["above_controls"].isna().all()
    assert "★" not in "".join(frequency_figure(found).layout.yaxis.ticktext)


def test_shared_terms_come_before_specific_ones(model):
    shares = class_term_shares(model)
    assert shares.to_numpy().tolist() == [[0.4, 0.9], [0.75, -0.5], [0, 1]]
    assert shares.index.get_level_values("classes").tolist() == [2, 1, 1]


def test_a_term_that_only_controls_chose_was_never_selected(model):
    totals = term_totals(model)
    assert totals["selections"].tolist()[:5] == [17, 20, 0, 10, 0]
    (bars,) = histogram_figure(totals).data
    assert dict(zip(bars.y, bars.x, strict=True)) == {
        "Never": len(totals) - 3,
        "1–2": 0,
        "3–9": 0,
        "10–29": 3,
    }


def test_every_selection_of_a_real_model_is_counted_once(leukaemia_model):
    for label in leukaemia_model.classes:
        assert np.isclose(
            class_terms(leukaemia_model, label).table["share"].sum(), leukaemia_model.ensemble.selected
        )


def test_an_unsupported_term_is_headed_by_its_genes(demo_model):
    table = class_terms(demo_model, "PRAD", 60).table
    assert 0 < table["supported"].sum() < len(table)
    for term in table.itertuples():
        assert term.heading.startswith(term.name) == term.supported and term.name in term.heading
        assert (term.heading == term.name) == (term.supported and term.source == "GO")


def test_a_class_of_several_tissues_has_terms_for_each(model):
    patients = pd.DataFrame(
        {"label": "B", "predicted": list("BBBT"), "tissue": ["node", "node", "blood", "blood"]}
    )
    relevances = pd.DataFrame(
        {"row": [0, 1, 1, 2, 3], "term": [0, 0, 1, 2, 3], "relevance": [1, 1, 1.5, 1, 9]}
    )
    model = replace(model, reference=replace(model.reference, patients=patients, relevances=relevances))
    table, ids = tissue_terms(model, "B", 1), model.graph.terms.index
    assert [(row.tissue, row.samples, *row.terms) for row in table.itertuples()] == [
        ("blood", 1, ids[2]),
        ("node", 2, ids[0]),
    ]
    assert tissue_terms(model, "T").empty


def test_a_folded_heat_map_keeps_every_term_in_use(demo_model):
    shares = class_term_shares(demo_model, 2)
    bands = class_term_figure(shares, demo_model.card.class_names, width=350).data
    drawn = pd.concat([pd.DataFrame(band.z, band.y, band.x) for band in bands], axis=1)
    whole = shares.droplevel(["name", "heading", "classes"])
    in_use = whole.abs() >= IN_USE
    assert len(bands) > 1 and drawn.reindex_like(whole)[in_use].equals(whole[in_use])
