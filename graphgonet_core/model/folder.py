"""A model as a folder. docs/saved-format.md describes every file."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np

from graphgonet_core.io.folders import Contents, FolderFormat
from graphgonet_core.model.atlas import Atlas
from graphgonet_core.model.card import Card
from graphgonet_core.model.gene_ranges import GeneRanges
from graphgonet_core.model.leads import Leads
from graphgonet_core.model.migrations import from_version_1
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.model.reference import Reference
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.network.ensemble import Ensemble
from graphgonet_core.ontology.graph import Adjacency, TermGraph

FORMAT = FolderFormat("GraphGONet model", 2, migrations=(from_version_1,))
M = TypeVar("M", bound=TrainedModel)


def write_model(model: TrainedModel, folder: Path, *, overwrite: bool = False) -> None:
    graph, ranges = model.graph, model.gene_ranges
    details = {
        "card": model.card.model_dump(mode="json"),
        "normaliser": model.normaliser.details(),
        "range_normaliser": ranges.normaliser.details(),
    }
    arrays = {
        "weights": model.ensemble.arrays,
        "links": {"starts": graph.links.starts, "members": graph.links.members},
        "children": {"starts": graph.children.starts, "members": graph.children.members},
        "atlas": model.atlas.arrays,
        "class_expression": model.class_expression,
        "gene_ranges": ranges.arrays,
    }
    tables = {
        "terms": graph.terms,
        "genes": model.genes,
        "normaliser": model.normaliser.table,
        "outputs": model.ensemble.groups,
        "groups": model.atlas.groups,
        "range_genes": ranges.normaliser.table.assign(symbol=ranges.symbols),
        "curves": model.curves,
        "other_studies": model.other_studies,
        **vars(model.reference),
    }
    if model.leads:
        arrays["leads"], tables["lead_profiles"] = model.leads.arrays, model.leads.profiles
    FORMAT.write(folder, Contents(details, arrays, tables), overwrite=overwrite)


def read_model(folder: Path, model_type: type[M]) -> M:
    return FORMAT.load(folder, lambda contents: _build(contents, model_type))


def _build(contents: Contents, model_type: type[M]) -> M:
    details, arrays, tables = contents.details, contents.arrays, contents.tables
    card = Card.model_validate(details["card"])
    children, links = Adjacency(**arrays["children"]), Adjacency(**arrays["links"])
    graph = TermGraph(tables["terms"], tables["genes"].index, children, links)
    normaliser = Normaliser(tables["normaliser"], **details["normaliser"])
    _check_shapes(graph, normaliser, arrays["weights"], len(tables["outputs"]))
    all_genes = Normaliser(tables["range_genes"].drop(columns="symbol"), **details["range_normaliser"])
    return model_type(
        card,
        tables["genes"],
        normaliser,
        Ensemble(graph, arrays["weights"], card.recipe, tables["outputs"]),
        Atlas(arrays["atlas"], tables["groups"]),
        Leads(arrays["leads"], tables["lead_profiles"]) if "leads" in arrays else None,
        arrays["class_expression"],
        GeneRanges(
            tuple(card.class_names), tables["range_genes"]["symbol"], all_genes, arrays["gene_ranges"]
        ),
        tables["curves"],
        Reference(tables["patients"], tables["relevances"], tables["frequencies"]),
        tables["other_studies"],
    )


def _check_shapes(
    graph: TermGraph, normaliser: Normaliser, weights: Mapping[str, np.ndarray], groups: int
) -> None:
    """The kernels do not check their indices, and a folder may come from anyone."""
    members = weights["mix"].shape[-1]
    rows = {
        "weights": len(graph.links.members),
        "gain": len(graph),
        "bias": len(graph),
        "mix": 2,
        "output_gain": len(graph),
    }
    fits = len(graph) > 0 and normaliser.features.equals(graph.features)
    fits &= all(weights[name].shape == (count, members) for name, count in rows.items())
    outputs = 1 if groups == 2 else groups
    fits &= weights["output"].shape == (len(graph), outputs, members) and weights["offset"].shape == (
        outputs,
        members,
    )
    for edges, limit in [(graph.links, len(graph.features)), (graph.children, graph.children.rows)]:
        fits &= edges.starts.dtype == edges.members.dtype == np.uint32 and edges.starts[0] == 0
        fits &= edges.starts.shape == (len(graph) + 1,) and edges.rows.shape == edges.members.shape
        fits &= bool((edges.members < limit).all())
    if not fits:
        raise ValueError
