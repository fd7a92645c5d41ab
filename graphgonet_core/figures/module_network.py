"""A gene module as a network."""

import textwrap
from collections.abc import Collection

import numpy as np
from plotly.colors import find_intermediate_color, hex_to_rgb
from pyvis.network import Network
from scipy import sparse
from scipy.sparse.csgraph import connected_components, shortest_path

from graphgonet_core.figures.network import blank_network
from graphgonet_core.figures.style import AGAINST, FOR
from graphgonet_core.snsvm import Module

MARK = "#E6B800"
_SLOT = np.array([74, 48])  # the room for one gene and its label
_LETTERS = 9  # that fit across a slot


def module_network(
    module: Module, marked: Collection[str] = (), *, lone_genes: bool = True, width: int = 850
) -> Network:
    """A module's 300 heaviest genes and the edges among them. Colour and size show a gene's weight.

    Args:
        module: from `Result.module`.
        marked: Entrez ids to draw as diamonds with a gold edge, such as the index of `Result.term_genes`.
        lone_genes: also draw the genes that have no neighbour in the drawing.
        width: the pixels that the drawing will have. A narrow one is laid out taller, so that it stays legible.
    """
    genes, edges = module.genes[module.genes["drawn"]], module.edges
    if not lone_genes:
        genes = genes[genes.index.isin([*edges["a"], *edges["b"]])]
    height = 480 if width >= 550 else 900
    ends = genes.index.get_indexer(edges["a"]), genes.index.get_indexer(edges["b"])
    places = _layout(sparse.csr_array((np.ones(len(edges)), ends), (len(genes), len(genes))), width / height)
    strengths = (genes["weight"].abs() / module.genes["weight"].abs().max()) ** 0.5
    # A straight edge would pass through the genes that are in line with its ends.
    curved = {"smooth": {"type": "curvedCW", "roundness": 0.2}}
    keys = {"keyboard": {"enabled": True, "bindToWindow": False, "autoFocus": False}}
    network = blank_network(
        height, edges=curved, nodes={"font": {"size": 13, "vadjust": -6}}, interaction=keys
    )
    for gene, strength, (x, y) in zip(genes.itertuples(), strengths, places.tolist(), strict=True):
        hue, mark = FOR if gene.weight > 0 else AGAINST, gene.Index in marked
        fill = find_intermediate_color((255, 255, 255), hex_to_rgb(hue), 0.15 + 0.85 * strength)
        network.add_node(
            gene.Index,
            label=textwrap.fill(gene.symbol, _LETTERS),
            title=f"{gene.symbol}\nWeight {gene.weight:+.3g}\nSelected in {gene.frequency:.0%} of resamples",
            shape="diamond" if mark else "dot",
            size=(9 if mark else 5) + 7 * strength,
            borderWidth=2 if mark else 1,
            color={"background": "rgb({:.0f},{:.0f},{:.0f})".format(*fill), "border": MARK if mark else hue},
            x=x,
            y=y,
        )
    # `add_edge` would compare each edge with all the others.
    network.edges = [{"from": a, "to": b, "width": 1} for a, b in zip(edges["a"], edges["b"], strict=True)]
    return network


def _layout(adjacency: sparse.csr_array, aspect: float) -> np.ndarray:
    """Connected pieces side by side in rows, the largest first, and lone genes last."""
    places = np.zeros((adjacency.shape[0], 2))
    if not len(places):
        return places
    pieces = connected_components(adjacency, directed=False)[1]
    members = sorted((np.flatnonzero(pieces == piece) for piece in np.unique(pieces)), key=len, reverse=True)
    for rows in members:
        if len(rows) > 1:
            places[rows] = _spread(shortest_path(adjacency[rows][:, rows], directed=False))
    sizes = np.array([places[rows].max(axis=0) + _SLOT for rows in members])
    width = max(sizes[:, 0].max(), np.sqrt(1.2 * aspect * sizes.prod(axis=1).sum()))
    floor = np.zeros(int(width // _SLOT[0]) + 1)  # how far down each column is filled
    for rows, (wide, high) in zip(members, sizes, strict=True):
        span = int(np.ceil(wide / _SLOT[0]))
        levels = np.lib.stride_tricks.sliding_window_view(floor, span).max(axis=1)
        column = int(levels.argmin())
        places[rows] += column * _SLOT[0], levels[column]
        floor[column : column + span] = levels[column] + high
    return places


def _spread(steps: np.ndarray) -> np.ndarray:
    """Places whose distances follow the `steps` between genes (stress majorisation), each in a slot of its own."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    weights = np.divide(1, steps**2, out=np.zeros_like(steps), where=steps > 0)
    squares = steps**2 - (steps**2).mean(axis=0)
    values, vectors = np.linalg.eigh(squares.mean(axis=1, keepdims=True) - squares)
    places = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0) / 2)
    places += np.random.default_rng(0).normal(0, 0.05, places.shape)
    for _ in range(40):
        pull = weights * steps / cdist(places, places).clip(1e-6)
        places = (weights - pull) @ places + pull.sum(axis=1, keepdims=True) * places
        places /= weights.sum(axis=1, keepdims=True)
    # Labels would overlap in a clique, so the genes move to the nearest free slots of a staggered grid.
    places = (places - places[0]) * 1.1
    reach = np.ceil(abs(places).max(axis=0) + np.sqrt(len(places)) / 2).astype(int)
    columns, rows = np.mgrid[-reach[0] : reach[0] + 1, -reach[1] : reach[1] + 1].reshape(2, -1)
    slots = np.column_stack([columns + rows % 2 / 2, rows])
    taken = slots[linear_sum_assignment(cdist(places, slots, "sqeuclidean"))[1]]
    return np.asarray((taken - taken.min(axis=0)) * _SLOT)
