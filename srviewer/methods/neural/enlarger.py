"""Enlarging: the sum of one or more tuned networks."""

from collections.abc import Sequence
from itertools import product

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
    tile_side = 200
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

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        result = _summed(self._networks, tile)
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
        return _summed(self._plain, tile)


def _summed(networks: Sequence[TunedNetwork], tile: Plane) -> Plane:
    """Zero along the border, as far in as the networks reach."""
    planes, scale = tile.reshape(-1, *tile.shape[-2:]), networks[0].scale
    reach = max(network.reach for network in networks)

    def blocks_of(network: TunedNetwork) -> Plane:
        checkpoint()
        inside = slice(reach - network.reach, network.reach - reach or None)
        return network.blocks(np.ascontiguousarray(planes[:, inside, inside]))

    blocks = blocks_of(networks[0])
    for network in networks[1:]:
        blocks += blocks_of(network)
    result = np.zeros((len(planes), scale * tile.shape[-2], scale * tile.shape[-1]), np.float32)
    core = result[:, scale * reach : -scale * reach, scale * reach : -scale * reach]
    for down, across in product(range(scale), repeat=2):
        core[:, down::scale, across::scale] = blocks[:, down, across]
    return result.reshape(*tile.shape[:-2], *result.shape[1:])
