"""Profiles with their labels, and the choice of the samples to keep."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from graphgonet_core.errors import Caution, InputError
from graphgonet_core.genes.probes import ProbeMap
from graphgonet_core.io.sources import Source, listing
from graphgonet_core.io.tables import cell_text, find_column
from graphgonet_core.profiles.data import Data, names_files, read_profiles
from graphgonet_core.profiles.files import find_files
from graphgonet_core.profiles.label_tables import Labels, annotations_of, read_labels
from graphgonet_core.profiles.labels import align_labels
from graphgonet_core.profiles.profile import Profiles, Rows, Unit
from graphgonet_core.profiles.reader import rewrite

Conditions: TypeAlias = Mapping[str, object]  # a value, or a list of values, for each column


@dataclass(frozen=True, eq=False)
class Cohort:
    """Profiles, and row for row a `table` of text: `sample`, `label`, `patient` and the labels' other columns."""

    profiles: Profiles
    table: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        sizes = [f"{label} ({size:,})" for label, size in self.table["label"].value_counts().items()]
        return f"<Cohort: {len(self.table):,} samples x {len(self.profiles.features):,} features; {listing(sizes)}>"

    def take(self, rows: Rows) -> Self:
        """The samples at these positions, or under this mask."""
        table = self.table.iloc[rows if isinstance(rows, slice) else list(rows)].reset_index(drop=True)
        return replace(self, profiles=self.profiles.take(rows), table=table)

    def where(self, keep: Conditions | None = None, leave_out: Conditions | None = None) -> Self:
        """The samples that meet all of `keep` and none of `leave_out`, each `{column: value or values}`."""
        return self.take(_wanted(self.table, keep, leave_out))


@dataclass(frozen=True, eq=False)
class Selection:
    """A cohort whose values have not been copied yet: `table` is indexed by position in `profiles`."""

    profiles: Profiles
    table: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...] = ()

    def where(self, keep: Conditions | None = None, leave_out: Conditions | None = None) -> Self:
        """As `Cohort.where`."""
        return replace(self, table=self.table[_wanted(self.table, keep, leave_out)])

    def cohort(self, *, overwrite: bool = False) -> Cohort:
        """With `overwrite`, the values move within the memory of `profiles`, which nobody may use again."""
        profiles, rows = self.profiles, self.table.index.to_numpy()
        if len(rows) < len(profiles.samples):
            values = (
                rewrite(profiles.values, rows, len(profiles.features)) if overwrite else profiles.values[rows]
            )
            profiles = replace(profiles, samples=tuple(self.table["sample"]), values=values)
        return Cohort(profiles, self.table.reset_index(drop=True), self.notes)


def read_cohort(
    expression: Data,
    labels: Labels | None = None,
    *,
    label_column: str | None = None,
    patient_column: str | None = None,
    tissue_column: str | None = None,
    unit: Unit | None = None,
    probe_map: ProbeMap | None = None,
    keep: Conditions | None = None,
    leave_out: Conditions | None = None,
) -> Cohort:
    """Read expression and labels, and keep the samples that have both.

    Args:
        expression: Anything that `read_profiles` reads.
        labels: A file, a DataFrame, or a Series or dict by sample; an array or list in the samples' order; or
            the name of a column of AnnData's `obs`, or of a DataFrame that has its samples in rows. By
            default, the label column is looked for there.
        label_column: The classes to tell apart. By default it is found by its heading, as are the next two.
        patient_column: Samples that share a value here stay on one side of every split.
        tissue_column: Tells apart the normal tissues that share one label.
        unit: As in `read_profiles`.
        probe_map: As in `read_profiles`.
        keep: Only the samples that have one of the given values in each of these columns.
        leave_out: Not the samples that have any of the given values in these columns.

    Returns:
        The `profiles`, a `table` with a row for each, and `notes` on what was left out.

    >>> from graphgonet_core.locations import EXAMPLES
    >>> files = EXAMPLES / "leukaemia.tsv.gz", EXAMPLES / "leukaemia.labels.tsv"
    >>> read_cohort(*files, label_column="molecular", keep={"molecular": ["BCR/ABL", "NEG"]}).table.head(1)
      sample    label patient lineage molecular
    0  01005  BCR/ABL   01005       B   BCR/ABL
    """
    if own := annotations_of(expression, labels, [label_column, patient_column, tissue_column]):
        label_column = labels if isinstance(labels, str) else label_column
        expression, labels = own
    elif labels is None:
        raise InputError("Give the samples' labels: a file, a table, a Series or an array.")
    if names_files(expression):
        expression = find_files(expression, exclude=[labels] if isinstance(labels, Source) else [])
    table = read_labels(labels)  # first, as it is the quicker to be refused
    profiles = read_profiles(expression, unit=unit, probe_map=probe_map)
    selection = select_samples(
        profiles, table, label_column=label_column, patient_column=patient_column, tissue_column=tissue_column
    )
    return selection.where(keep, leave_out).cohort(overwrite=profiles is not expression)


def select_samples(
    profiles: Profiles,
    labels: Labels,
    *,
    label_column: str | None = None,
    patient_column: str | None = None,
    tissue_column: str | None = None,
) -> Selection:
    """The samples that have both values and a label. The arguments are those of `read_cohort`."""
    chosen = {"label": label_column, "patient": patient_column, "tissue": tissue_column}
    table, notes = align_labels(profiles.samples, read_labels(labels), chosen)
    empty = profiles.empty[table.index]
    if empty.any():
        names = listing(table["sample"][empty], 20)
        notes.append(Caution(f"Samples with no values were left out ({empty.sum():,}): {names}.", "empty"))
    return Selection(profiles, table[~empty], tuple(notes))


def parse_conditions(conditions: Iterable[str]) -> dict[str, list[str]]:
    """Conditions as they are typed on a command line.

    >>> parse_conditions(["study=A", "Study = B", "sex=F"])
    {'study': ['A', 'B'], 'sex': ['F']}
    """
    values: dict[str, list[str]] = {}
    for condition in conditions:
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"{condition!r} is not a condition. Give COLUMN=VALUE.")
        values.setdefault(column.strip().casefold(), []).append(value.strip())
    return values


def _wanted(table: pd.DataFrame, keep: Conditions | None, leave_out: Conditions | None) -> np.ndarray:
    wanted = np.ones(len(table), dtype=bool)
    for column, values in (keep or {}).items():
        wanted &= _has(table, column, values)
    for column, values in (leave_out or {}).items():
        wanted &= ~_has(table, column, values)
    if not wanted.any():
        raise InputError("No sample is left. Keep more of them, or leave out fewer.")
    return wanted


def _has(table: pd.DataFrame, column: str, values: object) -> np.ndarray:
    """A mask of the rows with one of these values, in any letter case."""
    cells = table[find_column(table, column, "The table of labels")]
    folded = cells.str.casefold()
    listed = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    texts = [cell_text(value) for value in listed]
    for text in texts:
        if not (folded == text.casefold()).any():
            raise InputError(f"No sample has {column}={text}. That column has {listing(cells.unique(), 20)}.")
    return folded.isin([text.casefold() for text in texts]).to_numpy()
