"""Read expression, labels and sample sheets: formats, gene identifiers and units."""

from graphgonet_core.genes.table import gene_table, resolve_genes
from graphgonet_core.io.sources import Source, Upload, open_source, source_name
from graphgonet_core.io.tables import read_rows, read_table
from graphgonet_core.profiles.cohort import (
    Cohort,
    Conditions,
    Selection,
    parse_conditions,
    read_cohort,
    select_samples,
)
from graphgonet_core.profiles.data import Data, read_profiles
from graphgonet_core.profiles.files import Reading, find_files, read_each
from graphgonet_core.profiles.label_tables import Labels, read_labels
from graphgonet_core.profiles.profile import Profiles, Receipt, Unit
from graphgonet_core.profiles.sample_sheet import (
    SampleDetails,
    SampleSheet,
    is_sample_sheet,
    parse_sex,
    read_sample_sheet,
)

__all__ = [
    "Cohort",
    "Conditions",
    "Data",
    "Labels",
    "Profiles",
    "Reading",
    "Receipt",
    "SampleDetails",
    "SampleSheet",
    "Selection",
    "Source",
    "Unit",
    "Upload",
    "find_files",
    "gene_table",
    "is_sample_sheet",
    "open_source",
    "parse_conditions",
    "parse_sex",
    "read_cohort",
    "read_each",
    "read_labels",
    "read_profiles",
    "read_rows",
    "read_sample_sheet",
    "read_table",
    "resolve_genes",
    "select_samples",
    "source_name",
]
