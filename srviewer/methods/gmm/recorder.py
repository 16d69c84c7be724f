"""Writing down what an enlargement does, for explanations and the teaching views."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, product

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.kernels import BICUBIC
from srviewer.imaging.resampling import resize
from srviewer.methods.common.symmetry import orientation_orders
from srviewer.methods.core.records import Step, Trace, Vote
from srviewer.methods.gmm.prior import Prior

SIMILAR_PATCHES = 6


class Recorder:
    """Does nothing without a trace. Terms from an earlier level are resized as the estimate goes on to be."""

    def __init__(self, trace: Trace | None, tile: Plane, zooms: list[int]) -> None:
        self._trace, self._tile = trace, tile
        self._zooms = [1, *zooms]
        """The estimate's size now, and those to come."""
        self._round = 0
        self._subject = ""

    def resized(self, estimate: Plane) -> None:
        if self._trace is None:
            return
        del self._zooms[0]
        self._subject = f"Resized to ×{self._zooms[0]}" if self._round else "Bicubic"
        if self._round:
            self._show(self._subject, "Bicubic takes the estimate to its next size.", estimate)
        else:
            self._add("interpolation", estimate)
            self._show(self._subject, "The first estimate holds only the large image's low band.", estimate)

    def constrained(self, correction: Plane, estimate: Plane) -> None:
        if self._trace is None:
            return
        self._add("input constraint", correction)
        caption = "The estimate is corrected so that it shrinks back to the input."
        self._show(f"{self._subject}: image step", caption, estimate)

    def predicted(self, prior: Prior, estimate: Plane, detail: Plane) -> None:
        if self._trace is None:
            return
        self._round += 1
        self._subject = f"Round {self._round}"
        part = f"predicted detail, round {self._round}"
        self._add(part, detail)
        caption = (
            "Each component predicts what a patch lacks, from what such patches lack in a smaller copy of "
            "the input. Posteriors blend the predictions."
        )
        self._trace.steps.append(
            Step(f"Round {self._round}: predicted detail", caption, self._full_size(detail), "difference")
        )
        caption = "The detail is added. Edges are sharper, but the estimate has drifted from the input."
        self._show(f"Round {self._round}: patch step", caption, estimate + detail)
        zoom = self._zooms[0]
        if self._round == 1:
            self._trace.labels = _likeliest_components(prior, estimate, zoom)
        if self._trace.pixel is not None:
            rows, columns = (_sources(place, self._zooms) for place in self._trace.pixel)
            self._trace.votes += _votes(prior, estimate, rows, columns, zoom, part)

    def _full_size(self, plane: Plane) -> Plane:
        for zoom in self._zooms[1:]:
            plane = resize(plane, (zoom * self._tile.shape[0], zoom * self._tile.shape[1]))
        return plane.copy()

    def _add(self, part: str, term: Plane) -> None:
        assert self._trace is not None
        self._trace.parts[part] = self._trace.parts.get(part, 0) + self._full_size(term)

    def _show(self, title: str, caption: str, estimate: Plane) -> None:
        assert self._trace is not None
        self._trace.steps.append(Step(title, caption, self._full_size(estimate), "estimate"))


def _likeliest_components(prior: Prior, estimate: Plane, zoom: int) -> Array:
    """Of the patch that is centred on each input pixel."""
    grid, classifier = prior.grid, prior.classifier
    padded = grid.pad(estimate)
    tops, lefts = (np.arange(0, side, zoom) + grid.first for side in estimate.shape)
    corners = grid.corners(padded, tops, lefts)
    labels = [
        classifier.posteriors(classifier.terms(grid.cut(padded, corners[span]).vectors)).argmax(axis=0)
        for span in classifier.spans(len(corners))
    ]
    return np.concatenate(labels).reshape(len(tops), len(lefts))


def _sources(place: int, zooms: list[int]) -> list[tuple[int, float]]:
    """Along one axis, the pixels at the first zoom that make up a pixel at the last, with their weights."""
    sources = {place: 1.0}
    for later, earlier in pairwise(reversed(zooms)):
        spread: dict[int, float] = defaultdict(float)
        for at, share in sources.items():
            (places,), (weights,) = BICUBIC.taps(earlier / later, at, 1)
            for source, weight in zip(places.tolist(), weights.tolist(), strict=True):
                spread[source] += share * weight
        sources = {at: share for at, share in spread.items() if share}
    return sorted(sources.items())


def _votes(
    prior: Prior,
    estimate: Plane,
    rows: list[tuple[int, float]],
    columns: list[tuple[int, float]],
    zoom: int,
    part: str,
) -> Iterator[Vote]:
    grid, classifier = prior.grid, prior.classifier
    side, padded = grid.side, grid.pad(estimate)
    tops, lefts = (grid.starts(axis[0][0], axis[-1][0] + 1) for axis in (rows, columns))
    patches = grid.cut(padded, grid.corners(padded, tops, lefts))
    posteriors = classifier.posteriors(classifier.terms(patches.vectors)).T
    similar = _most_similar(prior, patches.vectors)
    upright, orders = grid.places(padded)[0], orientation_orders(side)
    for index, (top, left) in enumerate(product(tops.tolist(), lefts.tolist())):
        blend = np.tensordot(posteriors[index], prior.predictors, 1)
        order, predictor = orders[patches.orientations[index]], blend[1:].T @ classifier.basis
        patch = padded.take(patches.corners[index] + upright).reshape(side, side)
        for (row, row_weight), (column, column_weight) in product(rows, columns):
            if 0 <= row - top < side and 0 <= column - left < side:
                yield Vote(
                    part,
                    box=(top / zoom, left / zoom, (top + side) / zoom, (left + side) / zoom),
                    patch=patch,
                    features=patches.vectors[index],
                    label=int(posteriors[index].argmax()),
                    predictor=predictor,
                    bias=blend[0],
                    output=order.tolist().index((row - top) * side + column - left),
                    share=row_weight * column_weight / float(grid.overlaps(np.array([row, column])).prod()),
                    gain=float(patches.gains[index]),
                    details={"posteriors": posteriors[index], "order": order} | similar[index],
                )


@lru_cache(maxsize=4)  # the arrow keys ask again and again
def _training_patches(prior: Prior) -> tuple[Array, Array, Array]:
    """Their features, their boxes, and the patches with their detail."""
    found = []
    for example in prior.examples:
        cut = example.patches(prior.grid)
        sharp = cut.vectors + example.details(prior.grid, cut)
        found.append((cut.vectors @ prior.classifier.basis.T, example.boxes(prior.grid), sharp))
    features, boxes, sharp = (np.concatenate(arrays) for arrays in zip(*found, strict=True))
    return features, boxes, sharp


def _most_similar(prior: Prior, vectors: Array) -> list[dict[str, Array]]:
    """For each vector, the nearest training patches that do not overlap.

    ``similar`` has their boxes in the whole input, and ``matches`` has them with their detail, prepared.
    """
    from sklearn.neighbors import NearestNeighbors

    features, boxes, sharp = _training_patches(prior)
    search = NearestNeighbors(n_neighbors=min(200, len(features)), algorithm="brute").fit(features)
    found = []
    for candidates in search.kneighbors(vectors @ prior.classifier.basis.T, return_distance=False):
        kept: list[int] = []
        while len(candidates) and len(kept) < SIMILAR_PATCHES:
            kept.append(candidates[0])
            candidates = candidates[
                np.abs(boxes[candidates] - boxes[kept[-1]]).max(axis=1) >= prior.grid.side
            ]
        found.append({"similar": boxes[kept], "matches": sharp[kept]})
    return found
