"""The baseline of trust.py: logistic regression on the network's genes, from the same simulated biopsies."""

from collections.abc import Sequence

import numpy as np
import torch

from graphgonet_core import Recipe, load_ontology
from graphgonet_core.model.atlas import Components, principal_components
from graphgonet_core.network.data import FOLDS
from graphgonet_core.network.lanes import WIDTH
from graphgonet_core.network.sampler import Sampler
from graphgonet_core.profiles import Cohort, Profiles
from graphgonet_core.training.preparation import prepare
from graphgonet_core.training.references import reference_profiles, to_learn_from

STEPS, BATCHES = 500, 4
RATE, DECAY = 6e-4, 0.5


def logistic_calls(cohort: Cohort, samples: Sequence[Profiles]) -> list[np.ndarray]:
    """Fit to the cohort's training samples, with an output for each of the network's, and label the others."""
    rows, recipe = np.flatnonzero(~cohort.table["test"]), Recipe()
    references = to_learn_from(reference_profiles(cohort), cohort.table.iloc[rows])
    data, table, normaliser, _ = prepare(
        cohort, rows, load_ontology(), recipe, batch_column="pipeline", references=references
    )
    samplers = [Sampler(data, recipe, fold, np.random.default_rng(fold)) for fold in range(FOLDS)]
    linear = torch.nn.Linear(len(data.scale), len(data.groups))
    torch.nn.init.zeros_(linear.weight)
    torch.nn.init.zeros_(linear.bias)
    groups = [{"params": [linear.weight]}, {"params": [linear.bias], "lr": 0.02, "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda n: min(1, (n + 1) / 20, 2 * (1 - n / STEPS))
    )
    for step in range(STEPS):
        x, drawn, _, _ = samplers[step % FOLDS].simulate(BATCHES * WIDTH)
        targets = torch.from_numpy(data.group_of[drawn])
        loss = torch.nn.functional.cross_entropy(linear(torch.from_numpy(x)), targets, label_smoothing=0.03)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    components = Components(*principal_components(data.features, table["patient"].nunique())[:2])
    labels, calls = np.unique(table["label"])[data.groups["class"]], []
    for profiles in samples:
        x = normaliser.transform(profiles, missing=np.nan)
        x = np.where(np.isnan(x), [components.project(row)[1] for row in x], x)
        calls.append(labels[linear(torch.from_numpy(x)).argmax(dim=1).numpy()])
    return calls
