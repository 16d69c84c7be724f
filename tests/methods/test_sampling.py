import numpy as np

from srviewer.methods.common.sampling import contrast_weights, weighted_places, weighted_sample


def test_a_chance_follows_its_weight_until_it_is_certain():
    weights = np.repeat([0.1, 0.3, 1], 10_000)
    drawn = weighted_sample(weights, 7000, np.random.default_rng(0))
    assert len(set(drawn)) == 7000
    np.testing.assert_allclose(np.bincount(drawn // 10_000), [500, 1500, 5000], rtol=0.1)
    np.testing.assert_array_equal(
        np.sort(weighted_sample(weights[:5], 9, np.random.default_rng(0))), range(5)
    )


def test_an_edge_is_drawn_before_flat_ground():
    plane = np.tile(np.arange(40) >= 25, (31, 1)).astype(np.float32)
    weights = contrast_weights(plane, flat=0.001, full=0.2)
    rows, columns = weighted_places(weights, 40, np.random.default_rng(0))
    np.testing.assert_array_equal(rows[columns == 24], range(30))
