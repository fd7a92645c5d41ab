"""A network that needs no download: the genes whose proteins form a complex together."""

from functools import cache

import pandas as pd

from graphgonet_core.ontology import load_ontology
from graphgonet_core.snsvm.network import Network

PROTEIN_COMPLEX = "GO:0032991"
LARGEST_COMPLEX = 50  # genes; the terms above that are mostly families of complexes


@cache
def complex_network() -> Network:
    """Join the genes that the shipped Gene Ontology puts in one protein complex of up to 50 genes.

    Every edge weighs 1. It reaches about 3,800 genes, a quarter as many as STRING, so a module cannot hold
    a protein that works alone.
    """
    ontology = load_ontology("cc", relations=("is_a", "part_of"))
    complexes, found = set[str](), {PROTEIN_COMPLEX}
    while found:
        complexes |= found
        found = set(ontology.edges["child"][ontology.edges["parent"].isin(found)]) - complexes
    members = ontology.propagated()
    members = members[members["term"].isin(complexes)]
    members = members[members.groupby("term")["gene"].transform("size") <= LARGEST_COMPLEX]
    pairs = members.merge(members, on="term")
    edges = pd.DataFrame({"a": pairs["gene_x"], "b": pairs["gene_y"], "weight": 1.0})
    return Network.from_edges("the Gene Ontology's protein complexes", edges)
