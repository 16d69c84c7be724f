"""A stage's work on single patches, laid open for the teaching views."""

from itertools import product

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.methods.cascade.patches import Guide, block_places, patches_at
from srviewer.methods.cascade.stage import Stage
from srviewer.methods.core.records import Vote


def stage_votes(stage: Stage, guide: Guide, pixel: tuple[int, int], part: str) -> list[Vote]:
    """One vote for each patch whose block covers the pixel, and each tree."""
    scale, reach = stage.scale, stage.footprint.reach
    half = stage.side // 2
    covering = (range((place - half) // scale + 1, (place + half) // scale + 1) for place in pixel)
    rows, columns = np.array(list(product(*covering))).T
    patches = patches_at(guide, stage.footprint, rows, columns)
    pitch = guide.shape[1] * scale
    votes = []
    for number, tree in enumerate(stage.trees):
        for row, column, features, orientation, gain, leaf in zip(
            rows, columns, *patches, tree.leaves(patches.features), strict=True
        ):
            place = (pixel[0] - row * scale) * pitch + pixel[1] - column * scale
            path = (leaf + tree.leaf_count) >> np.arange(tree.leaf_count.bit_length())[::-1]
            normals = tree.normals[path[:-1]]
            details = {
                "layout": stage.footprint.points[0],
                "path": path,
                "normals": normals,
                "margins": normals @ features[: normals.shape[1]] - tree.thresholds[path[:-1]],
                "orientation": np.array(orientation),
                "tree": np.array(number),
            }
            votes.append(
                Vote(
                    part=part,
                    box=(int(row - reach), int(column - reach), int(row + reach), int(column + reach)),
                    patch=guide.planes[0, 2 * row - 4 : 2 * row + 4, 2 * column - 4 : 2 * column + 4].copy(),
                    features=features,
                    label=int(leaf),
                    predictor=stage.predictor(number, leaf),
                    bias=np.zeros(stage.side**2),
                    output=int(np.flatnonzero(block_places(stage.side, pitch)[orientation] == place)[0]),
                    share=1,
                    gain=float(gain),
                    details=details,
                )
            )
    return votes


def class_map(stage: Stage, guide: Guide) -> Array:
    """The first tree's leaf for the patch at each input pixel's top left corner."""
    labels, reach = np.zeros(guide.shape, np.int32), stage.footprint.reach
    rows, columns = np.indices(guide.shape)[:, reach:-reach, reach:-reach].reshape(2, -1)
    labels[rows, columns] = stage.trees[0].leaves(patches_at(guide, stage.footprint, rows, columns).features)
    return labels
