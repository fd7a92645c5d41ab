"""Tumour type from gene expression, explained by Gene Ontology terms. For research use only.

>>> import graphgonet_core as gg
>>> patient = gg.load_model().explain(gg.EXAMPLES / "tcga_rectum_examples.tsv.gz")[0]
>>> patient.call.label
'COADREAD'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphgonet_core.api import Model, load_model
    from graphgonet_core.errors import InputError
    from graphgonet_core.estimator import GraphGONetClassifier
    from graphgonet_core.explanation.sample import Explanation
    from graphgonet_core.figures.experiments import ratio_figure, size_figure
    from graphgonet_core.figures.model_charts import (
        accuracy_chart,
        calibration_chart,
        class_term_chart,
        confusion_chart,
        dendrogram_chart,
        frequency_chart,
        learning_chart,
        selection_chart,
    )
    from graphgonet_core.figures.module_network import module_network
    from graphgonet_core.figures.modules import module_map, score_bars, stability_bars
    from graphgonet_core.figures.patient import probability_chart
    from graphgonet_core.figures.relevance import relevance_chart
    from graphgonet_core.figures.sample_charts import (
        cohort_chart,
        gene_chart,
        map_chart,
        neighbour_chart,
        pair_chart,
    )
    from graphgonet_core.figures.static import save_figure
    from graphgonet_core.figures.subgraph import subgraph_network
    from graphgonet_core.locations import EXAMPLES
    from graphgonet_core.network.recipes import RECIPES, Recipe
    from graphgonet_core.ontology import join_ontologies, load_ontology
    from graphgonet_core.profiles import read_cohort, read_profiles
    from graphgonet_core.supervised import evaluate, train

# Each name is imported on first use, so that `--help` loads nothing heavy and a prediction no training code.
_NAMES = {
    "api": ("Model", "load_model"),
    "errors": ("InputError",),
    "estimator": ("GraphGONetClassifier",),
    "explanation.sample": ("Explanation",),
    "figures.experiments": ("ratio_figure", "size_figure"),
    "figures.model_charts": (
        "accuracy_chart",
        "calibration_chart",
        "class_term_chart",
        "confusion_chart",
        "dendrogram_chart",
        "frequency_chart",
        "learning_chart",
        "selection_chart",
    ),
    "figures.module_network": ("module_network",),
    "figures.modules": ("module_map", "score_bars", "stability_bars"),
    "figures.patient": ("probability_chart",),
    "figures.relevance": ("relevance_chart",),
    "figures.sample_charts": ("cohort_chart", "gene_chart", "map_chart", "neighbour_chart", "pair_chart"),
    "figures.static": ("save_figure",),
    "figures.subgraph": ("subgraph_network",),
    "locations": ("EXAMPLES",),
    "network.recipes": ("RECIPES", "Recipe"),
    "ontology": ("join_ontologies", "load_ontology"),
    "profiles": ("read_cohort", "read_profiles"),
    "supervised": ("evaluate", "train"),
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version("graphgonet")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
