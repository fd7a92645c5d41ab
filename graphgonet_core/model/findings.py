"""What the rules of a call are given, and what they give back."""

from dataclasses import dataclass
from typing import NamedTuple

from graphgonet_core.model.atlas import Placement
from graphgonet_core.model.calls import Background, Cause, Status
from graphgonet_core.model.signs import Signs


@dataclass(frozen=True, eq=False)
class Findings:
    """One sample, as the network, the atlas and the marker genes see it."""

    label: str  # the likeliest class
    probability: float
    organ: str  # of the normal tissue that the network scores highest, or ""
    placement: Placement
    signs: Signs
    lead: str | None
    site: str | None
    other_platform: bool


class Outcome(NamedTuple):
    status: Status
    cause: Cause
    reason: str
    rival: str | None = None  # a class that remains a candidate, whatever its probability
    background: Background | None = None


CONFIDENT = Outcome("confident", "clear", "The evidence is clear, and the sample is typical of its type.")
CLOSE_CALL = Outcome("uncertain", "close_call", "The evidence does not single out one type.")
OTHER_PLATFORM = Outcome(
    "uncertain",
    "other_platform",
    "The values look as if they come from another kind of platform than the model's.",
)
UNLIKE_ANY = Outcome(
    "out_of_scope",
    "unfamiliar",
    "The profile as a whole is unlike the samples that the model was trained on. "
    "Check the platform, the gene ids and the sample's quality.",
)
UNKNOWN_TYPE = Outcome(
    "uncertain",
    "unfamiliar",
    "The profile is nearest to that of a tumour type which the model has no samples of.",
)
FAR = Outcome("out_of_scope", "unfamiliar", "The sample is far from every type that the model knows.")


def nearer_to(rival: str, name: str) -> Outcome:
    return Outcome(
        "uncertain", "close_call", f"The profile as a whole is nearer to another type ({name}).", rival
    )


def only_class_of(tissue: str, name: str) -> Outcome:
    reason = (
        f"The sample resembles {tissue or 'a rare'} tissue, from which the model has seen nothing but {name}. "
        "It cannot rule out anything else there, such as a tumour."
    )
    return Outcome("uncertain", "unvalidated", reason)


def atypical(name: str) -> Outcome:
    reason = (
        f"The sample is less like the model's own samples of this type ({name}) than most are. "
        "It may be a related type, or from a laboratory that works differently."
    )
    return Outcome("uncertain", "unfamiliar", reason)
