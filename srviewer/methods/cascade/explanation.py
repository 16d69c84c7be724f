"""A stage's work on single patches, laid open for the teaching views."""

from itertools import product

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.methods.cascade.patches import Guide, block_places, patches_at
from srviewer.methods.cascade.stage import Stage
from srviewer.methods.core.cards import Card, Tile, TileCard
from srviewer.methods.core.pixel_cards import ExplainedPixel, whole_pixels
from srviewer.methods.core.records import Vote

_PLANES = ("estimate", "input")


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
                    voter=number,
                    details=details,
                )
            )
    return votes


def vote_cards(pixel: ExplainedPixel, vote: Vote) -> list[Card]:
    layout, details = vote.details["layout"], vote.details
    sorted_by = int(layout[0, 0])  # the first stage has no estimate yet, and reads the input alone
    patch = pixel.fitted.problem.luma(whole_pixels(vote.box)) if sorted_by else vote.patch

    def drawn(weights: Array, plane: int) -> Array:
        kept = np.flatnonzero(layout[: len(weights), 0] == plane)
        places = layout[kept, 1:] // (plane + 1)
        places = places - places.min(axis=0)
        picture = np.full(places.max(axis=0) + 1, np.nan)
        picture[*places.T] = weights[kept]
        return picture

    def by_plane(weights: Array) -> list[Tile]:
        return [Tile(drawn(weights, plane), _PLANES[plane].capitalize()) for plane in np.unique(layout[:, 0])]

    splits = [
        Tile(drawn(normal / (np.abs(normal).max() or 1), sorted_by), "yes" if node % 2 else "no")
        for normal, node in zip(details["normals"], details["path"][1:], strict=True)
    ]
    question = f"Much of this pattern? The answers lead to leaf {vote.label}."
    return [
        TileCard("Patch", f"From the {_PLANES[sorted_by]}.", [Tile(pixel.in_levels(patch))], "grey"),
        TileCard("Prepared", "Turned, and its contrast.", by_plane(vote.features), "grey"),
        TileCard("Path through the tree", question, splits),
        TileCard("Leaf's filter", "The weights for this pixel.", by_plane(vote.predictor[vote.output])),
        *pixel.corrections,
    ]


def class_map(stage: Stage, guide: Guide) -> Array:
    """The first tree's leaf for the patch at each input pixel's top left corner."""
    labels, reach = np.zeros(guide.shape, np.int32), stage.footprint.reach
    rows, columns = np.indices(guide.shape)[:, reach:-reach, reach:-reach].reshape(2, -1)
    labels[rows, columns] = stage.trees[0].leaves(patches_at(guide, stage.footprint, rows, columns).features)
    return labels
