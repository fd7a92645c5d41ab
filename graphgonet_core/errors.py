"""What users are meant to read when something is wrong. Programs read the `kind`, and never the words."""

from typing import Self


class InputError(ValueError):
    """A file, folder or setting cannot be used. The message names the cause and how to mend it."""

    def __init__(self, message: str, kind: str = "input") -> None:
        super().__init__(message)
        self.kind = kind


class Caution(str):
    """A sentence on something that limits a result without stopping it."""

    kind: str

    def __new__(cls, message: str, kind: str = "note") -> Self:
        caution = super().__new__(cls, message)
        caution.kind = kind
        return caution
