"""What a pathologist adds to a report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    """All of it is optional. The biopsy's site and the patient's sex belong to the call: see `Model.explain`.

    Attributes:
        number: the case or accession number, which becomes the report's title.
        specimen: what was sequenced, such as "Core biopsy, block A2".
        comment: printed above the line to sign.
        signatory: printed under that line.
        differential: labels of the types to weigh the call against; by default its leading rivals.
    """

    number: str = ""
    specimen: str = ""
    comment: str = ""
    signatory: str = ""
    differential: tuple[str, ...] = ()


NO_CASE = Case()
