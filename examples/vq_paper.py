"""Super-resolution with class-specific predictors (Li, Lam, Qiu, Shen and Wang, 2009), in plain steps.

Run it with `python examples/vq_paper.py`. Images are grey, from 0 to 1. Numbers in comments are the paper's.
"""

import numpy as np
from skimage import data
from skimage.metrics import peak_signal_noise_ratio
from skimage.transform import downscale_local_mean, rescale
from skimage.util import view_as_windows
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin

Z = 2  # the zoom
RATE, PASSES = 0.005, 5  # of LMS; the paper gives the rate η


def shrink(image):
    """Eq. 1: a Gaussian blur, then sub-sampling."""
    return rescale(image, 1 / Z, order=1, mode="symmetric", anti_aliasing=True)


def bilinear(image):
    return rescale(image, Z, order=1, mode="symmetric")


def lr_blocks(lr):
    """Section 2 and Eq. 2: a row for every 4×4 block of the difference image L1, with its mean and σ."""
    l1 = lr - bilinear(shrink(lr))[: lr.shape[0], : lr.shape[1]]
    blocks = view_as_windows(l1, 4).reshape(-1, 16)
    mean = blocks.mean(axis=1, keepdims=True)
    sigma = np.maximum(blocks.std(axis=1, keepdims=True), 1.5 / 255)  # a flat block has none to divide by
    return (blocks - mean) / sigma, mean, sigma


def train(hr, classes=68):
    """The codebook, and each class's weights. The sides of `hr` must be multiples of 2Z."""
    lr = shrink(hr)
    x, mean, sigma = lr_blocks(lr)
    l0 = hr - bilinear(lr)
    hr_blocks = view_as_windows(l0[Z:-Z, Z:-Z], 2 * Z, step=Z)  # each lies under an LR block's central 2×2
    d = (hr_blocks.reshape(len(x), -1) - mean) / sigma

    quantiser = KMeans(classes, random_state=0).fit(x)  # Eq. 3. LBG is k-means from another start
    x = np.c_[x, np.ones(len(x))]  # Eq. 5
    weights = np.zeros((classes, 17, d.shape[1]))
    for n in np.tile(np.random.default_rng(0).permutation(len(x)), PASSES):
        w = weights[quantiser.labels_[n]]
        w += RATE * np.outer(x[n], d[n] - x[n] @ w)  # Eq. 6
    return quantiser.cluster_centers_, weights


def reconstruct(lr, codebook, weights):
    """Section 3.3."""
    padded = np.pad(lr, 4 * Z, "symmetric")  # so that four blocks cover every pixel, at the border too
    x, mean, sigma = lr_blocks(padded)
    labels = pairwise_distances_argmin(x, codebook)
    y = np.einsum("nj,nji->ni", np.c_[x, np.ones(len(x))], weights[labels])  # Eq. 4
    hr_blocks = (y * sigma + mean).reshape(padded.shape[0] - 3, padded.shape[1] - 3, 2 * Z, 2 * Z)

    l0 = np.zeros(np.multiply(padded.shape, Z))
    for row, column in np.ndindex(hr_blocks.shape[:2]):
        top, left = (row + 1) * Z, (column + 1) * Z
        l0[top : top + 2 * Z, left : left + 2 * Z] += hr_blocks[row, column] / 4
    rim = 4 * Z * Z
    hr = bilinear(lr) + l0[rim:-rim, rim:-rim]  # Eq. 7
    return hr + np.kron(lr - downscale_local_mean(hr, Z), np.ones((Z, Z)))  # Eq. 8


if __name__ == "__main__":
    truth = data.camera()[64:304, 128:368] / 255
    lr = shrink(truth)
    results = {
        "bilinear": bilinear(lr),
        "Set A, the input itself": reconstruct(lr, *train(lr)),
        "Set C, another image": reconstruct(lr, *train(data.astronaut()[:240, 120:360].mean(axis=2) / 255)),
    }
    for name, result in results.items():
        print(f"{name}: {peak_signal_noise_ratio(truth, result, data_range=1):.2f} dB")
