from pathlib import Path

import pytest

from graphgonet_core.experiments.ensembles import EVERY_CLASS
from graphgonet_core.experiments.results import Results

RELEASED = Path(__file__).parent.parent / "released" / "experiment-1"


def test_results_of_the_first_release_open_whole_and_save_again(tmp_path):
    Results.load(RELEASED).save(tmp_path / "again")
    for results in (Results.load(RELEASED), Results.load(tmp_path / "again")):
        assert (len(results.runs), results.about.test_sizes) == (226, {"cancer": 40, "normal": 8})
        paper = results.ensembles["paper"]
        assert (paper.metrics.terms_kept, paper.metrics.accuracy) == (89, pytest.approx(44 / 48))
        assert len(paper.dendrogram(EVERY_CLASS, {})) == 48 and len(paper.class_terms("cancer").table) == 10
        assert results.by_recipe().loc["Members"].tolist() == ["100", "100"]
