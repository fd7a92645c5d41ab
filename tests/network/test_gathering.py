"""Both backends' batches against `Draw`'s formula, a sample at a time. Each term here is one gene, as it is."""

import numpy as np
import pytest

from graphgonet_core.network.backend import make_backend
from graphgonet_core.network.batch import Batch, Draw, Tables
from graphgonet_core.network.gathering import GENES_AT_ONCE
from graphgonet_core.network.parameters import Parameters
from tests.graphs import graph_of, ontology_of
from tests.network.test_step import DEVICES, on

MEMBERS = 2
pytestmark = [
    pytest.mark.parametrize("device", DEVICES),
    pytest.mark.parametrize("genes", [5, 64, GENES_AT_ONCE + 77]),
]


def random_batch(genes, host_level=None):
    rng = np.random.default_rng(genes)

    def uniform(low, high, *shape):
        return rng.uniform(low, high, shape).astype(np.float32)

    tables = Tables(
        scale=uniform(0.5, 2, genes),
        ceilings=uniform(-1, 4, 3, genes),
        shifts=uniform(-1, 1, 6, genes),
        scatter=uniform(-2, 2, 7, 64),
        floor=uniform(-5, -1, genes),
    )
    levels = np.stack([uniform(*span, MEMBERS, 64) for span in [(-2, 0), (-2, 0), (0, 1), (0, 3)]], axis=1)
    if host_level is not None:
        levels[:, 1] = host_level
    draw = Draw(
        ceilings=rng.integers(3, size=(MEMBERS, 64)),
        hosts=rng.integers(9, size=(MEMBERS, 64)),
        levels=levels,
        shifts=rng.integers(6, size=(MEMBERS, 4)),
        amounts=uniform(-1, 1, MEMBERS, 4, 64) * (rng.random((MEMBERS, 4, 64)) < 0.5),
    )
    rows, picks = rng.integers(9, size=(MEMBERS, 64)), rng.integers(7, size=(MEMBERS, genes), dtype=np.int32)
    return Batch(
        uniform(-3, 3, 9, genes), rows, uniform(0.5, 1, 7, 64), picks, None, None, None, tables, draw
    )


def gathered(device, batch):
    """(members, genes, 64)"""
    genes = batch.features.shape[1]
    graph = graph_of(ontology_of([], {f"T{gene:04}": [f"g{gene:04}"] for gene in range(genes)}))
    backend, ones = make_backend(device, graph, MEMBERS), np.ones((MEMBERS, genes), np.float32)
    parameters = Parameters(ones, 0 * ones, ones[:, :2].copy(), None, None)
    return backend.numpy(backend.propagate(on(backend, parameters), on(backend, batch)))


def test_a_plain_batch_is_its_rows_times_the_noise(device, genes):
    batch = random_batch(genes)._replace(tables=None, draw=None)
    expected = batch.features[batch.rows].swapaxes(1, 2) * batch.noise[batch.picks]
    assert (gathered(device, batch) == expected).all()


# The CPU's sum of two samples is approximate, but exact where the host has no share.
@pytest.mark.parametrize(("host_level", "tolerance"), [(None, 0.025), (-40, 1e-5)])
def test_an_augmented_batch_is_what_its_draw_says(device, genes, host_level, tolerance):
    batch = random_batch(genes, host_level)
    tables, x = batch.tables, gathered(device, batch)
    for member, lane in np.ndindex(MEMBERS, 64):
        ceiling, host, levels, amounts = (
            part[member, ..., lane] for part in (*batch.draw[:3], batch.draw.amounts)
        )
        own_level, level_of_host, spread, faintest = levels
        own = np.minimum(batch.features[batch.rows[member, lane]], tables.ceilings[ceiling]) * tables.scale
        value = np.logaddexp2(own + own_level, batch.features[host] * tables.scale + level_of_host)
        value += amounts @ tables.shifts[batch.draw.shifts[member]]
        value += spread * tables.scatter[batch.picks[member], lane]
        expected = np.where(value - tables.floor < faintest, tables.floor, value)
        found = x[member, :, lane] / batch.noise[batch.picks[member], lane] * tables.scale
        clear_of_the_cut = abs(value - tables.floor - faintest) > tolerance
        np.testing.assert_allclose(found[clear_of_the_cut], expected[clear_of_the_cut], atol=tolerance)
