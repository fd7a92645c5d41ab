"""The paper's black-box network: three dense layers, with its optimiser, batch size and early stopping."""

from itertools import pairwise

import numpy as np
import torch
from torch.nn.functional import cross_entropy, linear

from graphgonet_core.network.lanes import WIDTH
from graphgonet_core.network.recipes import RECIPES

HIDDEN = (1000, 500, 200)
Labelled = tuple[np.ndarray, np.ndarray]


def perceptron_calls(training: Labelled, validation: Labelled, test: np.ndarray, seed: int) -> np.ndarray:
    """The test samples' classes at the epoch with the lowest validation loss."""
    recipe = RECIPES["paper"]
    x, y, x_held, y_held, x_test = map(torch.from_numpy, (*training, *validation, test))
    # torch.nn's layers draw from one global generator, which runs on other threads would share.
    generator = torch.Generator().manual_seed(seed)

    def initial(*shape: int, inputs: int) -> torch.Tensor:
        return (
            torch.empty(shape).uniform_(-(inputs**-0.5), inputs**-0.5, generator=generator).requires_grad_()
        )

    widths = (x.shape[1], *HIDDEN, int(max(y.max(), y_held.max())) + 1)
    layers = [(initial(m, n, inputs=n), initial(m, inputs=n)) for n, m in pairwise(widths)]

    def logits(values: torch.Tensor) -> torch.Tensor:
        for layer in layers[:-1]:
            values = linear(values, *layer).relu()
        return linear(values, *layers[-1])

    optimiser = torch.optim.Adam([part for layer in layers for part in layer], recipe.rate, fused=True)
    lowest, best_epoch, calls = np.inf, 0, np.zeros(len(test), int)
    for epoch in range(recipe.epochs):
        for rows in torch.randperm(len(x), generator=generator).split(WIDTH):
            optimiser.zero_grad()
            cross_entropy(logits(x[rows]), y[rows]).backward()
            optimiser.step()
        with torch.no_grad():
            if (loss := float(cross_entropy(logits(x_held), y_held))) < lowest - recipe.delta:
                lowest, best_epoch, calls = loss, epoch, logits(x_test).argmax(1).numpy()
        if recipe.patience and epoch - best_epoch >= recipe.patience:
            break
    return calls
