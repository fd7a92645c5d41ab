"""Time the model pages on the demo model, and on one with thousands of generated test samples.

python benchmarks/model_pages.py [--samples 5000]

A generated sample is a mixture of two real ones of a class, with noise, and has the full 200 terms.
Times are CPU seconds of a page's script, figures included. Drawing in the browser is not included.
The baseline is SciPy's average linkage on the dense matrix of the terms that occur.
"""

import argparse
import logging
import time
from collections.abc import Callable
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from streamlit.testing.v1 import AppTest

from graphgonet_core import Model, load_model
from graphgonet_core.interpretation.clustering import cluster_patients
from graphgonet_core.model.reference import PROFILE_TERMS

CONTROLS: dict[str, Callable[[AppTest], object]] = {
    "model": lambda app: app,
    "terms": lambda app: app.selectbox[0].set_value("LUAD"),
    "clusters": lambda app: app.slider[0].set_value(40),
    "search": lambda app: app.text_input[0].set_value("keratin"),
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


def time_page(name: str, model: Model) -> dict[str, float]:
    with patch(f"graphgonet_dashboard.views.{name}.current_model", lambda: model):
        app = AppTest.from_string(
            f"from graphgonet_dashboard.views.{name} import page\npage()", default_timeout=120
        )
        first = seconds(app.run)
        CONTROLS[name](app)
        later = seconds(app.run)
    if app.exception:
        raise RuntimeError(app.exception[0].message)
    return {"first visit": first, "after a control": later}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, default=5000)
    logging.disable(logging.WARNING)  # Streamlit warns of every call that is made outside a server
    demo = load_model()
    large = enlarged(demo, parser.parse_args().samples)
    for name in CONTROLS:  # imports
        time_page(name, replace(demo))
    for model in (demo, large):
        print(f"\n{len(model.reference.patients):,} test samples")
        print(pd.DataFrame({name: time_page(name, model) for name in CONTROLS}).T.round(2))
        dense = model.reference.relevances.pivot(index="row", columns="term").fillna(0).to_numpy(float).copy()
        ours = seconds(lambda: cluster_patients(model))  # noqa: B023
        baseline = seconds(lambda: hierarchy.linkage(dense, "average"))  # noqa: B023
        print(f"clustering {ours:.2f}, SciPy {baseline:.2f}: {baseline / ours:.0f} times as fast")


if __name__ == "__main__":
    main()
