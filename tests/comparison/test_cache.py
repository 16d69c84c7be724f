import sys
import types
from functools import lru_cache

import numpy as np
import pytest

from srviewer.comparison.scheduling.cache import Cache
from srviewer.comparison.setup import Mode, Pasted
from srviewer.comparison.state import Comparison
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.files import Metadata, Picture


@pytest.fixture
def scoring(photo):
    def open_with(*methods):
        comparison = Comparison()
        comparison.open(Pasted(Picture(photo, Metadata(), [])), mode=Mode.SCORE, methods=methods)
        return comparison

    return open_with


@pytest.mark.parametrize("method", ["vq", "cascade"])
def test_a_result_is_not_charged_for_the_model_that_it_shares(scoring, method):
    comparison = scoring(method)
    result, cache = comparison.pane(method).result, comparison.updater.cache
    cache.max_bytes = 2**20
    comparison.show_method(method, False)
    assert result.pixels.nbytes < cache.nbytes < cache.max_bytes
    comparison.show_method(method)
    assert comparison.pane(method).result is result


def test_it_is_charged_for_what_its_method_learned_from_this_image(scoring):
    comparison = scoring()
    comparison.set_parameters("vq", training="self", classes=4)
    comparison.show_method("vq")
    result = comparison.pane("vq").result
    examples = result.fitted.enlarger.examples
    comparison.show_method("vq", False)
    assert comparison.updater.cache.nbytes > examples.features.nbytes + examples.targets.nbytes


def test_a_shared_array_counts_once_and_only_when_its_method_has_let_it_go(monkeypatch):
    module = types.ModuleType("srviewer.methods.new")
    module.load = lru_cache(maxsize=1)(lambda name: np.zeros(1000, np.uint8))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    cache = Cache(500, 10)
    for key in "abc":
        cache.put(key, (np.zeros(10, np.uint8), module.load("first")[:5]))
    assert (len(cache), cache.nbytes) == (3, 30)
    module.load("second")
    assert cache.nbytes == 1030
    cache.put("d", np.zeros(10, np.uint8))
    assert (len(cache), cache.nbytes) == (1, 10)


def test_the_oldest_results_go_when_the_bound_is_reached(scoring):
    comparison = scoring("bilinear")
    cache, results = comparison.updater.cache, []
    for seed in range(8):
        results.append(comparison.pane("bilinear").result)
        comparison.change(degradation=Degradation(noise=3, seed=seed))
        if seed == 0:
            cache.max_bytes = round(3.5 * cache.nbytes)
    assert len(cache) == 3
    comparison.change(degradation=Degradation(noise=3, seed=6))
    assert comparison.pane("bilinear").result is results[-1]
