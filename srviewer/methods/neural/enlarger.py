"""Enlarging: the sum of one or more tuned networks."""

from collections.abc import Sequence

import numpy as np

from srviewer.imaging.arrays import Plane
from srviewer.methods.core.interface import Enlarger
from srviewer.methods.core.records import Step, Trace
from srviewer.methods.neural.chroma import ChromaRepair
from srviewer.methods.neural.explanation import record
from srviewer.methods.neural.network import TunedNetwork
from srviewer.methods.neural.restraint import Restraint
from srviewer.runtime.parallel import checkpoint


class NeuralEnlarger(Enlarger):
    enlarges_other_planes = True

    def __init__(
        self,
        networks: Sequence[TunedNetwork],
        chroma: ChromaRepair | None,
        plain: Sequence[TunedNetwork],
        restraint: Restraint,
    ) -> None:
        """Without ``chroma`` it works on luma. ``plain`` is for the other planes, which need no repair."""
        self.works_on = "luma" if chroma is None else "rgb"
        self._networks, self._chroma, self._plain, self._restraint = networks, chroma, plain, restraint
        reach = max(network.reach for network in (*networks, *plain))
        self.margin = reach if chroma is None else chroma.margin(reach)
        # Larger tiles waste less on their margins, until the allocator stops reusing their memory.
        self.tile_side = 480 if chroma is None and len(networks[0].layers[0].weight) <= 16 else 272

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        result = summed(self._networks, tile)
        if self._chroma is not None:
            self._chroma.apply(result, tile, self._networks[0].scale)
        if trace is not None:
            record(self._networks, tile, result.copy(), trace)
        planes, source = (array.reshape(-1, *array.shape[-2:]) for array in (result, tile))
        for name, caption, change in self._restraint.changes(planes, source, self._networks[0].scale):
            planes += change
            if trace is not None:
                trace.parts[name] = change
                trace.steps.append(Step(name.capitalize(), caption, result.copy(), "estimate"))
        return result

    def enlarge_plane(self, tile: Plane) -> Plane:
        return summed(self._plain, tile)


def summed(networks: Sequence[TunedNetwork], tile: Plane) -> Plane:
    """Zero along the border, as far in as the networks reach."""
    planes, scale = tile.reshape(-1, *tile.shape[-2:]), networks[0].scale
    reach = max(network.reach for network in networks)
    result = np.zeros((len(planes), scale * tile.shape[-2], scale * tile.shape[-1]), np.float32)
    for network in networks:
        checkpoint()
        network.add_to(result, planes, reach)
    return result.reshape(*tile.shape[:-2], *result.shape[1:])
