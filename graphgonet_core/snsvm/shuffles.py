"""What the enrichment test finds in modules fitted to labels that mean nothing."""

import numpy as np

from graphgonet_core.snsvm.checks import SMALLEST_CLASS
from graphgonet_core.snsvm.enrichment import TermTest
from graphgonet_core.snsvm.grid import Design, Task, solve_modules
from graphgonet_core.snsvm.settings import Margin

# Random labels put nearly every sample on the margin, so their cost would grow with the cohort's cube.
MAX_PATIENTS = 100


def shuffled_p(task: Task, design: Design, margin: Margin, test: TermTest, number: int) -> float:
    """The smallest p of any term at any cell, in shuffle `number`.

    It takes one sample of each patient. With several modules a cell, shuffles copy their classes' shares in turn.
    """
    rng = np.random.default_rng([task.settings.seed, number])
    order = rng.permutation(len(task.labels))
    one_a_patient = order[np.unique(task.patients[order], return_index=True)[1]]
    rows = rng.permutation(one_a_patient)[:MAX_PATIENTS]
    share = np.mean(task.labels == task.targets[number % len(task.targets)])
    class_size = min(max(round(share * len(rows)), SMALLEST_CLASS), len(rows) - 1)
    modules = solve_modules(task, design, rows, [np.arange(len(rows)) < class_size], margin)
    return float(test.p_values(modules.weights).min(initial=1))
