"""How far each term may speak for each output: fully where its whole gene set stands out in that group."""

import numpy as np

from graphgonet_core.network.contrasts import rises
from graphgonet_core.network.data import TrainingSet
from graphgonet_core.ontology.sources import CELL_TYPE
from graphgonet_core.ontology.support import (
    FALSE_DISCOVERY_RATE,
    over_representation,
    rises_over_others,
    supported_terms,
)

UNSUPPORTED = 0.045
UNSUPPORTED_CELL_TYPE = 0.02  # these are the most active terms, and their names the most misleading
# What parts an organ from its tumours is mostly not the organ's own biology, so its output needs other terms.
UNSUPPORTED_IN_NORMAL = 0.5
WITHOUT_SUPPORT = 0.1
BEST_TERMS = 10


def output_units(data: TrainingSet, fold: int) -> np.ndarray:
    """Terms x groups, up to 1, from the samples outside a fold.

    A supported term's unit is its log false discovery rate over that of the group's tenth-best term. Where a group
    has fewer than ten supported terms, the others make up for them, by their own chances.
    """
    _, above, neighbours = rises(data, ~data.held_out(fold))
    organs = (data.groups["tissue"] != "").to_numpy()
    test = over_representation(data.graph, np.where(neighbours, 0, rises_over_others(above, organs)))
    supported = supported_terms(data.graph, test, organs)
    cells = (data.graph.terms["source"] == CELL_TYPE).to_numpy()[:, None]
    floor = np.where(organs, UNSUPPORTED_IN_NORMAL, np.where(cells, UNSUPPORTED_CELL_TYPE, UNSUPPORTED))
    units = np.maximum(supported * _strength(test.false_discovery), floor)
    lack = np.maximum(1 - supported.sum(axis=0) / BEST_TERMS, 0)
    return np.asarray(np.maximum(units, lack * np.maximum(_strength(test.chance), WITHOUT_SUPPORT)))


def _strength(chances: np.ndarray) -> np.ndarray:
    surprise = -np.log(np.maximum(chances, 1e-300))
    tenth = np.sort(surprise, axis=0)[-min(BEST_TERMS, 1 + len(surprise) // 10)]
    return np.asarray(np.minimum(surprise / np.maximum(tenth, -np.log(FALSE_DISCOVERY_RATE)), 1))
