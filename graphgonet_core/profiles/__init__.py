"""Read expression files and label files: formats, gene identifiers and units."""

from graphgonet_core.genes.table import gene_table, resolve_genes
from graphgonet_core.io.sources import Source, Upload, open_source, source_name
from graphgonet_core.io.tables import read_rows, read_table
from graphgonet_core.profiles.cohort import Cohort, read_cohort
from graphgonet_core.profiles.labels import read_labels
from graphgonet_core.profiles.profile import Profiles, Receipt, Unit
from graphgonet_core.profiles.reader import read_profiles

__all__ = [
    "Cohort",
    "Profiles",
    "Receipt",
    "Source",
    "Unit",
    "Upload",
    "gene_table",
    "open_source",
    "read_cohort",
    "read_labels",
    "read_profiles",
    "read_rows",
    "read_table",
    "resolve_genes",
    "source_name",
]
