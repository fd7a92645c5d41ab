"""Tumour type from gene expression, explained by Gene Ontology terms. For research use only."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphgonet_core.api import Model, load_model
    from graphgonet_core.errors import InputError
    from graphgonet_core.interpretation.evaluation import evaluate
    from graphgonet_core.network.recipes import RECIPES, Recipe
    from graphgonet_core.ontology import load_ontology
    from graphgonet_core.profiles import read_cohort, read_profiles
    from graphgonet_core.training.pipeline import train

__all__ = [
    "RECIPES",
    "InputError",
    "Model",
    "Recipe",
    "evaluate",
    "load_model",
    "load_ontology",
    "read_cohort",
    "read_profiles",
    "train",
]
# Each name is imported on first use, so that `--help` loads nothing heavy and a prediction no training code.
_MODULES = {
    "RECIPES": "network.recipes",
    "InputError": "errors",
    "Model": "api",
    "Recipe": "network.recipes",
    "evaluate": "interpretation.evaluation",
    "load_model": "api",
    "load_ontology": "ontology",
    "read_cohort": "profiles",
    "read_profiles": "profiles",
    "train": "training.pipeline",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
