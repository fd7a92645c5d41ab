"""Small graphs, weights and cohorts for the tests."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphgonet_core.network.parameters import Parameters
from graphgonet_core.ontology import Ontology
from graphgonet_core.ontology.layering import build_graph
from graphgonet_core.profiles import Cohort, Profiles, Receipt


def ontology_of(edges, annotations):
    """From (child, parent) pairs and {term: genes}."""
    ids = sorted({term for edge in edges for term in edge} | set(annotations))
    terms = pd.DataFrame({"name": [f"name of {term}" for term in ids], "definition": ""}, index=ids)
    links = pd.DataFrame(
        [(term, gene) for term, genes in annotations.items() for gene in genes], columns=["term", "gene"]
    )
    return Ontology("test", "1", terms, pd.DataFrame(edges, columns=["child", "parent"]), links)


def graph_of(ontology, **options):
    genes = sorted(ontology.annotations["gene"].unique())
    return build_graph(ontology, pd.DataFrame({"feature": genes, "gene": genes}), **options)


def random_ontology(rng, terms, genes):
    """A DAG with skipping edges, several roots, and terms that have no genes of their own."""
    edges = [
        (f"T{c}", f"T{p}") for c in range(terms) for p in range(c + 1, terms) if rng.random() < 2.5 / terms
    ]
    annotations = {
        f"T{t}": {f"g{g}" for g in rng.integers(genes, size=rng.integers(t == 0, 9))} for t in range(terms)
    }
    return ontology_of(edges, {term: sorted(genes) for term, genes in annotations.items()})


def random_parameters(rng, graph, members, outputs):
    shapes = [(len(graph.links.members),), (len(graph),), (2,), (len(graph), outputs), (outputs,)]
    return Parameters(*(rng.normal(0, 0.6, (members, *shape)).astype(np.float32) for shape in shapes))


def profiles_of(values, features, unit="counts"):
    features, samples = pd.Index(features), tuple(f"sample-{row}" for row in range(len(values)))
    genes = pd.DataFrame({"feature": features, "gene": features, "symbol": features.str.upper()})
    receipt = Receipt(
        "made.tsv", "0", "table", "symbol", unit, "made so", *[len(features)] * 2, 0, 0, (), genes
    )
    return Profiles(samples, features, "gene", genes, np.array(values, np.float32), unit, receipt)


# Term Tn has genes 12n to 12n + 11; 600 more genes are spread over ten bystander terms.
GENES = [f"g{number}" for number in range(840)]
PLANTED = ontology_of(
    [(f"T{n}", "root") for n in range(30)],
    {
        f"T{n}": GENES[12 * n : 12 * n + 12] if n < 20 else GENES[240 + 60 * (n - 20) :][:60]
        for n in range(30)
    },
)


def planted_cohort(groups, seed=0):
    """`groups` lists (label, tissue, samples, the numbers of the terms whose genes are raised eightfold)."""
    rng, base = np.random.default_rng(seed), np.random.default_rng(0).normal(8, 1, len(GENES))
    blocks, rows = [], []
    for label, tissue, count, raised in groups:
        logs = base + rng.normal(0, 0.5, (count, len(GENES)))
        for term in raised:
            logs[:, 12 * term : 12 * term + 12] += 3
        blocks.append(2**logs)
        rows += [(label, tissue)] * count
    profiles = profiles_of(np.concatenate(blocks), GENES)
    table = pd.DataFrame(rows, columns=["label", "tissue"]).assign(
        sample=profiles.samples, patient=profiles.samples
    )
    return Cohort(profiles, table)


def with_copies(cohort, copies, noise=0.0):
    """Each sample several times over, as a new patient, at another depth and with `noise` in log2 units."""
    rng, values = np.random.default_rng(0), np.tile(cohort.profiles.values, (copies, 1))
    values *= 2 ** (rng.normal(0, noise, values.shape) + rng.normal(0, 0.3, (len(values), 1)))
    samples = [f"{sample}-{copy}" for copy in range(copies) for sample in cohort.profiles.samples]
    table = pd.concat([cohort.table] * copies, ignore_index=True).assign(sample=samples, patient=samples)
    return Cohort(replace(cohort.profiles, samples=tuple(samples), values=values), table)
