from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster import hierarchy

from graphgonet_core.errors import InputError
from graphgonet_core.figures.clusters import dendrogram_figure
from graphgonet_core.interpretation import clustering
from graphgonet_core.interpretation.clustering import cluster_patients


def with_profiles(model, profiles, **columns):
    rows, terms = np.nonzero(profiles)
    relevances = pd.DataFrame({"row": rows, "term": terms, "relevance": profiles[rows, terms]})
    patients = pd.DataFrame({"label": "BRCA", "predicted": "BRCA", **columns}, range(len(profiles)))
    return replace(model, reference=replace(model.reference, patients=patients, relevances=relevances))


@settings(max_examples=15)
@given(samples=st.integers(2, 150), count=st.integers(1, 12), seed=st.integers(0, 99))
def test_tree_and_cut_match_scipy_on_dense_profiles(demo_model, samples, count, seed):
    rng = np.random.default_rng(seed)
    profiles = rng.normal(size=(samples, 40)) * (rng.random((samples, 40)) < 0.4)
    tree, expected = (
        cluster_patients(with_profiles(demo_model, profiles)),
        hierarchy.linkage(profiles, "average"),
    )
    rows = tree.patients.index
    assert rows.tolist() == hierarchy.leaves_list(expected).tolist()
    np.testing.assert_allclose(tree.linkage[:, 2], expected[:, 2])
    np.testing.assert_allclose(tree.profiles.toarray()[:, :40], profiles[rows])
    clusters = tree.cut(count)
    numbers = hierarchy.fcluster(expected, clusters.height, "distance")[rows]
    assert clusters.patients["cluster"].tolist() == (pd.factorize(numbers)[0] + 1).tolist()
    assert numbers.max() == min(count, samples)


def test_a_cluster_is_described_by_its_own_terms_and_errors(demo_model):
    profiles = np.array([[9, 0, 1], [9, 0, 1.1], [9, 0, 1.2], [0, 2, 1], [0, 2, 1.2]])
    labels, calls = ["ACC", "ACC", "rare", "UVM", "UVM"], ["ACC"] * 3 + ["UVM"] * 2
    model = with_profiles(
        demo_model, profiles, label=labels, predicted=calls, tissue=["a", "a", None, "b", "b"]
    )
    clusters = cluster_patients(model).cut(2)
    first, second = clusters.patients.loc[[0, 3], "cluster"]
    summary = clusters.summary().loc[first]
    assert summary.tolist()[:4] == [3, 1, "Adrenocortical carcinoma (2), rare (1)", "a (2), unknown (1)"]
    assert clusters.make_up(first)["samples"].tolist() == [2, 1]
    assert clusters.agreement("label") == 0.8
    # The first term differs most, but it is the other cluster's.
    terms = clusters.defining_terms(second, 1)
    assert terms.index.tolist() == [model.graph.terms.index[1]]
    assert terms[["inside", "outside"]].to_numpy().tolist() == [[2, 0]]


def test_identical_profiles_still_cut(demo_model):
    clusters = cluster_patients(with_profiles(demo_model, np.ones((6, 3)))).cut(4)
    assert clusters.summary()["samples"].sum() == 6 and len(clusters.summary()) == 4


def test_filter_subset_and_refusal(demo_model, monkeypatch):
    assert set(cluster_patients(demo_model, ["LUAD", "LUSC"]).patients["label"]) == {"LUAD", "LUSC"}
    with pytest.raises(InputError, match="needs two test samples"):
        cluster_patients(demo_model, ["none"])
    monkeypatch.setattr(clustering, "MAX_SAMPLES", 50)
    tree = cluster_patients(demo_model)
    assert (tree.patients.index.nunique(), tree.available) == (50, len(demo_model.reference.patients))


def test_the_first_cut_looks_past_outliers(demo_model):
    rng = np.random.default_rng(0)
    groups = np.repeat([[1, 0, 0, 0], [0, 1, 0, 0]], [40, 20], axis=0) + rng.normal(0, 0.01, (60, 4))
    outliers = [[0, 0, 9, 0], [0, 0, 0, 20], [0, 0, -40, 0]]
    tree = cluster_patients(with_profiles(demo_model, np.vstack([groups, outliers])))
    assert tree.cut().sizes.tolist() == [40, 20, 1, 1, 1] and tree.most_clusters == 63
    assert len(cluster_patients(with_profiles(demo_model, np.eye(2))).cut().sizes) == 2


@pytest.mark.parametrize("width", [350, 850])
def test_strips_lie_beside_their_own_leaves_and_every_colour_is_named(demo_model, width):
    clusters = cluster_patients(demo_model).cut()
    patients, names = clusters.patients, clusters.dendrogram.class_names
    figure = dendrogram_figure(clusters, width=width)
    bars = {bar.name: bar for bar in figure.select_traces({"type": "bar"})}
    assert (
        np.repeat(bars["Class"].hovertext, bars["Class"].y).tolist() == patients["label"].map(names).tolist()
    )
    assert np.repeat(bars["Tissue"].hovertext, bars["Tissue"].y).tolist() == patients["tissue"].tolist()
    assert (bars["Wrong"].base + bars["Wrong"].y / 2).astype(int).tolist() == [
        *np.flatnonzero(~patients["right"])
    ]
    (written,) = figure.select_traces({"name": "Class", "mode": "text"})
    legend = {trace.name for trace in figure.data if trace.showlegend}
    assert set(patients["label"]) <= {*patients["label"].iloc[written.y.astype(int)], *legend}
    branches = figure.data[0]
    assert sorted(branches.y[branches.x == 0]) == (np.arange(len(patients)) + 0.5).tolist()
