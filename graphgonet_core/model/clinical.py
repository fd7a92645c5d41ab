"""What is known of a sample beside its expression."""

from dataclasses import dataclass
from typing import Literal

Sex = Literal["female", "male"]


@dataclass(frozen=True)
class Clinical:
    """`site` is the organ that the biopsy was taken from."""

    site: str | None = None
    sex: Sex | None = None
