"""Matching a cohort's own labels to a model's classes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import listing
from graphgonet_core.model.calls import Call

LabelMap: TypeAlias = Mapping[str, str | Sequence[str]]  # a class for a label, or several if it is coarser


def match_labels(
    labels: Iterable[str], class_names: Mapping[str, str], label_map: LabelMap | None = None
) -> dict[str, tuple[str, ...]]:
    """The classes that each label stands for, which are none if the model does not know it.

    A label that is not mapped stands for the class of that label or full name. Letter case never counts.

    >>> match_labels(["luad", "colon", "blood"], {"LUAD": "Lung", "CRC": "Bowel"}, {"Colon": "bowel"})
    {'blood': (), 'colon': ('CRC',), 'luad': ('LUAD',)}
    """
    classes = {name.casefold(): label for label, name in class_names.items()}
    classes |= {label.casefold(): label for label in class_names}
    known = {spelling: (label,) for spelling, label in classes.items()}
    matches: dict[str, tuple[str, ...]] = {own: known.get(own.casefold(), ()) for own in sorted(set(labels))}
    for given, targets in (label_map or {}).items():
        targets = [targets] if isinstance(targets, str) else targets
        if not (own_labels := [own for own in matches if own.casefold() == str(given).casefold()]):
            raise InputError(
                f"No sample has the label {given!r}. The labels are {listing(matches, 30)}.", "label_map"
            )
        if unknown := [target for target in targets if target.casefold() not in classes]:
            raise InputError(
                f"The model has no class {unknown[0]!r}. It has {listing(class_names, 40)}.", "label_map"
            )
        matches |= dict.fromkeys(own_labels, tuple(classes[target.casefold()] for target in targets))
    return matches


def true_class(call: Call, classes: Sequence[str]) -> str | None:
    """Of the classes that a sample's label stands for, the one to hold its call against: the likeliest."""
    return max(classes, key=call.probabilities.__getitem__, default=None)
