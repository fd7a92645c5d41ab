"""How often a model's calls have been right."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrackRecord:
    """Of `total` calls of one status, `right` named the right class.

    They were made on `studies` other studies, each by members that had not trained on it. With 0 studies they
    were made on the test patients of the model's own cohort.
    """

    right: int
    total: int
    studies: int
