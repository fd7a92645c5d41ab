"""Result object in, figure out. Shared by the pages and the reports.

Each figure is one call from the top namespace: see docs/python-api.md. `network_html(network)` gives a page
that shows a network offline.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "gene_chart": "sample_charts",
    "network_html": "network",
    "probability_chart": "patient",
    "relevance_chart": "relevance",
    "subgraph_network": "subgraph",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)
    raise AttributeError(f"{__name__} has no figure {name!r}")
