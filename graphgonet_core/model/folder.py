"""A model as a folder. docs/saved-format.md describes every file."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.folders import Contents, FolderFormat
from graphgonet_core.model.atlas import Atlas
from graphgonet_core.model.card import Card
from graphgonet_core.model.gene_ranges import GeneRanges
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.model.reference import Reference
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.network.ensemble import Ensemble
from graphgonet_core.ontology.graph import Adjacency, TermGraph

FORMAT = FolderFormat("GraphGONet model", 1)
M = TypeVar("M", bound=TrainedModel)


def write_model(model: TrainedModel, folder: Path, *, overwrite: bool = False) -> None:
    graph = model.graph
    details = {"card": model.card.model_dump(mode="json"), "normaliser": model.normaliser.details()}
    arrays = {
        "weights": model.ensemble.arrays,
        "links": {"starts": graph.links.starts, "members": graph.links.members},
        "children": {"starts": graph.children.starts, "members": graph.children.members},
        "atlas": model.atlas.arrays,
        "class_expression": model.class_expression,
    }
    tables = {
        "terms": graph.terms,
        "genes": model.genes,
        "normaliser": model.normaliser.table,
        "groups": model.atlas.groups,
        "curves": model.curves,
        **vars(model.reference),
    }
    FORMAT.write(folder, Contents(details, arrays, tables), overwrite=overwrite)


def read_model(folder: Path, model_type: type[M]) -> M:
    contents = FORMAT.read(folder)
    arrays, tables = contents.arrays, contents.tables
    try:
        card = Card.model_validate(contents.details["card"])
        children, links = Adjacency(**arrays["children"]), Adjacency(**arrays["links"])
        graph = TermGraph(tables["terms"], tables["genes"].index, children, links)
        normaliser = Normaliser(tables["normaliser"], **contents.details["normaliser"])
        _check_shapes(graph, normaliser, arrays["weights"])
        return model_type(
            card,
            tables["genes"],
            normaliser,
            Ensemble(graph, arrays["weights"], card.recipe),
            Atlas(arrays["atlas"], tables["groups"]),
            arrays["class_expression"],
            _ranges(card, tables["genes"]["symbol"], normaliser, arrays["class_expression"]),
            tables["curves"],
            Reference(tables["patients"], tables["relevances"], tables["frequencies"]),
        )
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise InputError(f"{folder} is damaged: its files do not fit together as a model.") from error


def _ranges(
    card: Card, symbols: pd.Series, normaliser: Normaliser, moments: Mapping[str, np.ndarray]
) -> GeneRanges:
    mean, reach = moments["mean"], 1.28 * moments["sd"]
    return GeneRanges(
        tuple(card.class_names),
        symbols,
        normaliser,
        {"low": mean - reach, "median": mean, "high": mean + reach},
    )


def _check_shapes(graph: TermGraph, normaliser: Normaliser, weights: Mapping[str, np.ndarray]) -> None:
    """The kernels do not check their indices, and a folder may come from anyone."""
    members = weights["mix"].shape[-1]
    rows = {"weights": len(graph.links.members), "gain": len(graph), "bias": len(graph), "mix": 2}
    fits = len(graph) > 0 and normaliser.features.equals(graph.features)
    fits &= all(weights[name].shape == (count, members) for name, count in rows.items())
    for edges, limit in [(graph.links, len(graph.features)), (graph.children, graph.children.rows)]:
        fits &= edges.starts.dtype == edges.members.dtype == np.uint32 and edges.starts[0] == 0
        fits &= edges.starts.shape == (len(graph) + 1,) and edges.rows.shape == edges.members.shape
        fits &= bool((edges.members < limit).all())
    if not fits:
        raise ValueError
