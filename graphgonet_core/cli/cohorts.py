"""Reading the cohort that a command was given."""

from pathlib import Path
from typing import Any

from graphgonet_core.cli.console import show_notes
from graphgonet_core.profiles import Cohort, parse_conditions, read_cohort
from graphgonet_core.validation.duplicates import join_duplicates
from graphgonet_core.validation.probes import check_probes


def open_cohort(expression: Path, labels: Path, keep: list[str] | None, **options: Any) -> Cohort:
    """Read the samples that `--keep` asks for, and say what was noticed, with the names of duplicates."""
    cohort, _ = join_duplicates(read_cohort(expression, labels, keep=parse_conditions(keep or []), **options))
    if isinstance(options.get("probe_map"), Path):
        check_probes(cohort.profiles)
    show_notes((*cohort.profiles.receipt.notes, *cohort.notes))
    return cohort
