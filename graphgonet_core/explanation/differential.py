"""The types that a call is weighed against, and the evidence that parts each from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from graphgonet_core.errors import InputError
from graphgonet_core.explanation.evidence import Evidence
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.model.calls import Call
from graphgonet_core.model.class_names import is_normal
from graphgonet_core.model.reference import Reference
from graphgonet_core.model.trained import TrainedModel

POSSIBLE = 0.05  # the least probability at which a type is still "also possible"
MOST_NAMED = 3
_LEADING = 2  # rivals that are shown however unlikely, so that the reader sees what was set aside
_BARS = 6


@dataclass(frozen=True)
class Rival:
    """A type other than the call. `evidence` is for the call rather than this type."""

    label: str
    probability: float
    possible: bool
    ruled_out: bool  # by the patient's sex
    evidence: Evidence


def also_possible(call: Call) -> list[str]:
    """The types beside the call that are likely enough to mention."""
    return [label for label in call.candidates[1:] if call.probabilities[label] >= POSSIBLE]


def find_types(model: TrainedModel, names: Iterable[str]) -> tuple[str, ...]:
    """The labels of the types that a user names, by label or by full name, in any letter case."""
    class_names = model.card.class_names
    known = {spelling.casefold(): label for label, name in class_names.items() for spelling in (name, label)}
    labels = []
    for name in names:
        if (label := name if name in class_names else known.get(name.strip().casefold())) is None:
            raise InputError(
                f"The model cannot name {name!r}. Its types are {', '.join(class_names)}.",
                kind="unknown_type",
            )
        labels.append(label)
    if len(set(labels)) > MOST_NAMED:
        raise InputError(
            f"A differential has room for {MOST_NAMED} types, not {len(set(labels))}.", kind="limit"
        )
    return tuple(dict.fromkeys(labels))


def candidates(explanation: Explanation, named: Sequence[str] = ()) -> list[str]:
    """The call, then the `named` types or else its leading rivals. Out of scope, only those that are named.

    Among rivals that are all unlikely, a tumour of the organ that was sampled comes first, since that is the one
    that a reader needs to see set aside.
    """
    call = explanation.call
    if call.label is None:
        return list(named)
    ranked = sorted(call.probabilities, key=lambda label: -call.probabilities[label])
    others = [label for label in ranked if label != call.label]
    if chosen := [label for label in others if label in named]:
        return [call.label, *chosen]
    possible = also_possible(call)[:MOST_NAMED]
    tumours = [label for label in others if not is_normal(label) and call.probabilities[label] > 0]
    unlikely = [label for label in tumours if label not in possible]
    organ = call.tissue or explanation.clinical.site or (call.background and call.background.tissue)
    organs = _organs(explanation.model.reference)
    local = [label for label in unlikely if organ and organs.get(label) == organ][:1]
    leading = list(dict.fromkeys([*possible, *local, *unlikely]))[: max(len(possible), _LEADING)]
    return [call.label, *(sorted(leading, key=others.index) or others[:_LEADING])]


def rivals(explanation: Explanation, named: Sequence[str] = ()) -> list[Rival]:
    """The `candidates` other than the call, likeliest first. A sample that is out of scope has none."""
    call = explanation.call
    if call.label is None:
        return []
    return [
        Rival(
            label,
            call.probabilities[label],
            call.probabilities[label] >= POSSIBLE,
            call.probabilities[label] == 0 and explanation.clinical.sex is not None,
            explanation.why(versus=label, bars=_BARS),
        )
        for label in candidates(explanation, named)[1:]
    ]


@lru_cache(maxsize=8)
def _organs(reference: Reference) -> dict[str, str]:
    """The tissue from which most of each type's samples came, where the cohort says."""
    if "tissue" not in reference.patients:
        return {}
    return dict(reference.patients.value_counts(["label", "tissue"], ascending=True).index)
