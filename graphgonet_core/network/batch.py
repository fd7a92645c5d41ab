"""What a training step is given. Arrays are NumPy's or torch's, as the backend has them."""

from typing import Any, NamedTuple


class Tables(NamedTuple):
    """What the draws of all members point into."""

    scale: Any  # (genes,): log2 units to one standardised unit
    ceilings: Any  # (any number, genes), standardised
    shifts: Any  # (any number, genes), log2
    scatter: Any  # (patterns, 64), in standard deviations
    floor: Any  # (genes,): the log2 value of a gene without reads, less the gene's mean


class Draw(NamedTuple):
    """How each of 64 samples is changed. In log2 units, and less the gene's mean, a value becomes

    log2(2^(min(own, ceiling) + levels[0]) + 2^(host + levels[1])) + amounts · shifts + levels[2] * scatter,

    or the floor, if it is less than levels[3] above that.
    """

    ceilings: Any  # (members, 64): rows of the table
    hosts: Any  # (members, 64): rows of the features
    levels: Any  # (members, 4, 64)
    shifts: Any  # (members, some): rows of the table
    amounts: Any  # (members, some, 64)


class Batch(NamedTuple):
    """64 samples for each member. Inputs are features[rows, gene], changed by any `draw`, * noise[picks[gene]]."""

    features: Any  # (all samples, genes)
    rows: Any  # (members, 64)
    noise: Any  # (patterns, 64)
    picks: Any  # (members, genes)
    targets: Any  # (members, 64, outputs): the probabilities to aim for
    weights: Any  # (members, 64): each sample's share of the loss
    terms: Any = None  # (members, 64, count): the terms to keep, under random selection
    tables: Tables | None = None
    draw: Draw | None = None
