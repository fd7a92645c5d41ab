from fractions import Fraction
from math import comb

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from graphgonet_core.ontology import Ontology
from graphgonet_core.snsvm.enrichment import TermTest


@pytest.mark.parametrize("seed", range(3))
def test_it_equals_exact_counting_over_a_walked_graph(seed):
    rng = np.random.default_rng(seed)
    terms, genes = [f"T:{i:02}" for i in range(60)], [str(i) for i in range(1500)]
    edges = {(terms[child], terms[rng.integers(child)]) for child in [*range(1, 60)] * 2}
    direct = {term: set(rng.choice(genes, rng.integers(3, 40)).tolist()) for term in terms}
    ontology = Ontology(
        "Random",
        "1",
        pd.DataFrame({"name": terms}, terms),
        pd.DataFrame(sorted(edges), columns=["child", "parent"]),
        pd.DataFrame([(term, gene) for term in terms for gene in direct[term]], columns=["term", "gene"]),
    )
    background = set(genes[:1200])
    selected = sorted((direct["T:30"] | set(genes[:25])) & background)
    test = TermTest.build(ontology, pd.Index(sorted(background)), pd.Series([*selected, "1199"]))
    table = test.table(np.arange(len(selected)))

    graph, p, hits, n = nx.DiGraph(list(edges)), {}, {}, len(selected)
    for term in terms:
        members = background & direct[term].union(*(direct[below] for below in nx.ancestors(graph, term)))
        if 10 <= len(members) <= 500:
            hits[term] = len(members & set(selected))
            ways = sum(
                comb(len(members), k) * comb(1200 - len(members), n - k) for k in range(hits[term], n + 1)
            )
            p[term] = Fraction(ways, comb(1200, n))
    ranked = sorted(p.values())
    fdr = {
        term: min(other * len(p) / rank for rank, other in enumerate(ranked, 1) if other >= p[term])
        for term in p
    }
    assert 20 < len(p) < 60
    assert table["hits"].to_dict() == {term: count for term, count in hits.items() if count}
    assert table["p"].tolist() == pytest.approx([float(p[term]) for term in table.index], rel=1e-9, abs=0)
    assert table["fdr"].tolist() == pytest.approx([float(fdr[term]) for term in table.index], rel=1e-9, abs=0)


def one_term_a_size(sizes, background, **fields):
    """Term i holds the first `sizes[i]` genes."""
    links = [(term, gene) for term, size in enumerate(sizes) for gene in range(size)]
    return TermTest(
        pd.DataFrame({"size": sizes}), pd.DataFrame(links, columns=["term", "gene"]), background, **fields
    )


def test_tails_equal_scipys_from_depleted_to_full_terms():
    sizes, rng = np.array([10, 80, 500]), np.random.default_rng(0)
    shares = [(0.004, 0.9), (0.5, 0.5), (0.99, 0.01), (1, 0), (1, 1), (0, 0), (0.1, 0.02)]
    selected = np.array([rng.random(3000) < np.repeat(share, [500, 2500]) for share in shares])
    hits = np.array([selected[:, :size].sum(axis=1) for size in sizes]).T
    expected = stats.hypergeom.sf(hits - 1, 3000, sizes, selected.sum(axis=1)[:, None])
    found = one_term_a_size(sizes, 3000).p_values(sparse.csr_array(selected))
    np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-300)


@pytest.mark.parametrize(("as_strong", "fdr"), [(0, 1 / 40), (1, 2 / 40), (2, 3 / 40), (39, 1)])
def test_the_fdr_is_at_least_the_share_of_shuffles_that_do_as_well(as_strong, fdr):
    module = np.arange(8)
    p = one_term_a_size([10], 1000).table(module)["p"].item()
    test = one_term_a_size([10], 1000, shuffled_p=(p,) * as_strong + (p * 1.01,) * (39 - as_strong))
    assert test.table(module)["fdr"].item() == fdr
    assert test.count_enriched(sparse.csr_array([np.arange(1000) < 8])).tolist() == [fdr <= 0.05]
