"""Time the model pages on the demo model, and on one with thousands of generated test samples.

python benchmarks/model_pages.py [--samples 5000]

A generated sample is a mixture of two real ones of a class, with noise, and has the full 200 terms.
Times are CPU seconds of a page's script, figures included; benchmarks/browser.py times the drawing too.
They are also given as multiples of a page with one three-bar chart. The clustering's baseline is SciPy's
average linkage on the dense matrix of the terms that occur.
"""

import argparse
import gc
import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from streamlit.testing.v1 import AppTest

from graphgonet_core import Model, load_model
from graphgonet_core.interpretation.clustering import cluster_patients
from graphgonet_core.model.reference import PROFILE_TERMS

BARE_PAGE = (
    "import plotly.graph_objects as go, streamlit as st; st.plotly_chart(go.Figure(go.Bar(y=[1, 2, 3])))"
)
CONTROLS: dict[str, dict[str, Callable[[AppTest], object]]] = {
    "model": {"again": lambda app: app},
    "terms": {
        "a class": lambda app: app.selectbox[0].set_value("LUAD"),
        "normal tissue": lambda app: app.selectbox[0].set_value("NORMAL"),
        "50 terms": lambda app: app.slider[0].set_value(50),
    },
    "clusters": {
        "the cut": lambda app: app.slider[0].set_value(40),
        "a cluster": lambda app: app.selectbox[0].set_value(2),
        "a class": lambda app: app.multiselect[0].select("LUAD"),
    },
    "search": {
        "words": lambda app: app.text_input[0].set_value("keratin"),
        "a gene": lambda app: app.text_input[0].set_value("TP53"),
        "an alias": lambda app: app.text_input[0].set_value("p16"),
        "the root": lambda app: app.text_input[0].set_value("GO:0008150"),
    },
    "validation": {
        "sizes": lambda app: app.button_group[0].set_value("size"),
        "recipes": lambda app: app.button_group[0].set_value("recipes"),
    },
}


def enlarged(model: Model, samples: int) -> Model:
    rng, tree = np.random.default_rng(0), cluster_patients(model)
    real, labels = tree.profiles.toarray().astype(np.float32), tree.patients["label"].to_numpy()
    first = rng.integers(len(real), size=samples)
    second = [rng.choice(np.flatnonzero(labels == label)) for label in labels[first]]
    profiles = (0.7 * real[first] + 0.3 * real[second]) * rng.lognormal(0, 0.2, (samples, real.shape[1]))
    profiles += rng.normal(0, 1e-3, profiles.shape) * real.any(axis=0)
    terms = np.argpartition(-abs(profiles), PROFILE_TERMS)[:, :PROFILE_TERMS].ravel()
    rows = np.arange(samples).repeat(PROFILE_TERMS)
    relevances = pd.DataFrame({"row": rows, "term": terms, "relevance": profiles[rows, terms]})
    patients = model.reference.patients.iloc[tree.patients.index[first]].reset_index(drop=True)
    return replace(model, reference=replace(model.reference, patients=patients, relevances=relevances))


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def time_page(name: str, model: Model) -> dict[tuple[str, str], float]:
    with patch(f"graphgonet_dashboard.views.{name}.current_model", lambda: model, create=True):
        script = f"from graphgonet_dashboard.views.{name} import page\npage()"
        app = AppTest.from_string(script, default_timeout=120)
        times = {(name, "first visit"): seconds(app.run)}
        for control, change in CONTROLS[name].items():
            change(app)
            times[name, control] = seconds(app.run)
            if app.exception:
                raise RuntimeError(app.exception[0].message)
    return times


def time_pages(model: Model) -> pd.Series:
    fresh = replace(model)  # with nothing cached
    return pd.concat(pd.Series(time_page(name, fresh)) for name in CONTROLS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, default=5000)
    logging.disable(logging.WARNING)  # Streamlit warns of every call that is made outside a server
    demo = load_model()
    large = enlarged(demo, parser.parse_args().samples)
    time_pages(demo)  # imports
    gc.freeze()  # as the server does
    bare = AppTest.from_string(BARE_PAGE).run()
    floor = median(seconds(bare.run) for _ in range(9))
    for model in (demo, large):
        print(f"\n{len(model.reference.patients):,} test samples; a bare page takes {floor:.3f} s")
        times = time_pages(model)
        print(pd.DataFrame({"seconds": times.round(2), "x bare": (times / floor).round(1)}))
        dense = model.reference.relevances.pivot(index="row", columns="term").fillna(0).to_numpy(float).copy()
        ours = seconds(partial(cluster_patients, model))
        baseline = seconds(partial(hierarchy.linkage, dense, "average"))
        print(f"clustering {ours:.2f}, SciPy {baseline:.2f}: {baseline / ours:.0f} times as fast")


if __name__ == "__main__":
    main()
