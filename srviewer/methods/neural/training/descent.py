"""Gradient descent that can be stopped at any time, and goes on from its checkpoint."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from srviewer.errors import Cancelled, SrviewerError
from srviewer.imaging.arrays import Array
from srviewer.methods.neural.training.soap import Soap
from srviewer.runtime.atomic import atomic_write
from srviewer.runtime.parallel import Progress

Loss = Callable[[dict[str, Tensor]], Tensor]
_WARM_UP_STEPS = 100
_SECONDS_PER_SAVE = 60


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    purpose: str
    """Tells one training from another, so that none goes on from another's weights."""

    def save(self, **state: Any) -> None:
        with atomic_write(self.path, overwrite=True) as temporary:
            torch.save({"purpose": self.purpose, **state}, temporary)

    def load(self) -> dict[str, Any]:
        try:
            state = torch.load(self.path, weights_only=True)
        except (OSError, EOFError, IndexError, KeyError, RuntimeError, UnpicklingError):
            state = None
        if not isinstance(state, dict) or state.get("purpose") != self.purpose:
            raise SrviewerError(
                f"{self.path.name} is not a checkpoint of these images and settings. "
                "Train as before to finish it, or delete it to start anew."
            )
        return state


def descend(
    start: Mapping[str, Array],
    make_loss: Callable[[Generator], Loss],
    steps: int,
    rate: float,
    checkpoint: Checkpoint | None,
    progress: Progress,
    seed: int = 0,
) -> dict[str, Array]:
    """The learning rate falls in a straight line from ``rate`` to zero."""
    weights = {name: torch.tensor(array, dtype=torch.float32) for name, array in start.items()}
    optimiser, done = Soap(weights.values()), 0
    if checkpoint and checkpoint.path.exists():
        saved = checkpoint.load()
        weights, done = saved["weights"], saved["step"]
        optimiser = Soap(weights.values(), saved["optimiser"])
    for weight in weights.values():
        weight.requires_grad_()

    def save() -> None:
        if checkpoint and done:
            checkpoint.save(weights=weights, optimiser=optimiser.state, step=done)

    loss, saved_at = make_loss(np.random.default_rng([seed, done])), time.monotonic()
    # A step is many small operations. More threads add little, and stall it whenever a core is busy.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        while done < steps:
            progress(done / steps)
            loss(weights).backward()
            optimiser.step(rate * min((done + 1) / min(_WARM_UP_STEPS, steps / 10), 1) * (1 - done / steps))
            done += 1
            if time.monotonic() > saved_at + _SECONDS_PER_SAVE:
                save()
                saved_at = time.monotonic()
    except (Cancelled, KeyboardInterrupt):
        save()
        raise
    finally:
        torch.set_num_threads(threads)
    save()
    progress(1)
    return {name: weight.detach().numpy() for name, weight in weights.items()}
