"""Hierarchies of terms with their genes: the Gene Ontology, cell types, hallmarks, or any other DAG."""

from graphgonet_core.ontology.loading import ONTOLOGY_NAMES, load_ontologies, load_ontology
from graphgonet_core.ontology.sources import term_url
from graphgonet_core.ontology.terms import Ontology, join_ontologies

__all__ = ["ONTOLOGY_NAMES", "Ontology", "join_ontologies", "load_ontologies", "load_ontology", "term_url"]
