"""Labels that are a measurement, such as an age or a survival time, and not classes."""

import pandas as pd

from graphgonet_core.errors import Caution

MOST_GRADES = 10  # up to this many whole numbers are taken as grades, stages or cluster numbers
MOST_FRACTIONS = 5


def continuous_caution(table: pd.DataFrame) -> Caution | None:
    """A caution if nearly all labels are numbers, of more values than a scale of grades has.

    >>> continuous_caution(pd.DataFrame({"label": [str(age) for age in range(40, 70)]})).kind
    'continuous_labels'
    >>> continuous_caution(pd.DataFrame({"label": list("1231234")})) is None
    True
    """
    numbers = pd.to_numeric(table["label"].str.strip("<>=≤≥+% ").str.replace(",", "."), errors="coerce")
    most = MOST_GRADES if (numbers.dropna() % 1 == 0).all() else MOST_FRACTIONS
    if numbers.notna().mean() < 0.8 or numbers.nunique() <= most:
        return None
    return Caution(
        f"The labels look like a continuous measure: {numbers.nunique():,} different numbers. Each would be a "
        "class of its own, in no order. Cut the measure into two or three ranges, or choose another label column.",
        "continuous_labels",
    )
