"""Super-resolution by maximising a self-similarity prior (Math. Problems in Engineering, 2015, 312423).

Run it with `python examples/gmm_paper.py`. Images are grey, from 0 to 1. Numbers in comments are the paper's,
but the equations are rebuilt from its prose, and λ, β and the number of rounds are ours.
"""

import numpy as np
from scipy.special import softmax
from scipy.stats import multivariate_normal
from skimage import data
from skimage.filters import gaussian
from skimage.metrics import peak_signal_noise_ratio
from skimage.transform import resize
from skimage.util import view_as_windows
from sklearn.mixture import GaussianMixture

S, P, SIGMA = 2, 5, 0.5  # the scale; and from section 4.1, the side of a patch and the low band's blur
LAMBDA, BETA, ROUNDS = 1e6, 1, 2
N = P * P


def resizing(old, new):
    """The matrix that resizes one axis: bicubic, after a Gaussian blur if it shrinks."""
    return resize(np.eye(old), (new, old), order=3, mode="symmetric", clip=False)


def resized(image, factor):
    down, across = (resizing(side, round(side * factor)) for side in image.shape)
    return down @ image @ across.T


def patches(image):
    return view_as_windows(image, P).reshape(-1, N)


def train(lr, candidates=(1, 2, 4, 8, 16)):
    """Section 3.2.1: a mixture over blurred patches, each joined to what the sharp patch has more."""
    low = patches(gaussian(lr, SIGMA, mode="reflect"))
    pairs = np.c_[low - low.mean(axis=1, keepdims=True), patches(lr) - low]
    # reg_covar, about half a grey level squared, keeps a component from collapsing onto flat patches.
    fits = [GaussianMixture(k, reg_covar=4.7e-6, tol=0.1, random_state=0).fit(pairs) for k in candidates]
    best = min(fits, key=lambda fit: fit.bic(pairs))  # section 4.1
    return list(zip(best.weights_, best.means_, best.covariances_, strict=True))


def patch_step(x, mixture):
    """Eqs. 8 to 10: each patch's expected HR version. Returns x̄, the mean of those where they overlap."""
    u = patches(np.pad(x, P - 1, "symmetric"))  # so that P² patches cover every pixel
    u = u - u.mean(axis=1, keepdims=True)
    log_odds = [np.log(w) + multivariate_normal(mu[:N], cov[:N, :N]).logpdf(u) for w, mu, cov in mixture]
    detail = sum(
        posterior[:, None] * (mu[N:] + (u - mu[:N]) @ np.linalg.solve(cov[:N, :N], cov[:N, N:]))
        for posterior, (_, mu, cov) in zip(softmax(log_odds, axis=0), mixture, strict=True)
    )
    height, width = x.shape
    detail = detail.reshape(height + P - 1, width + P - 1, P, P)
    overlapping = [detail[P - 1 - i :, P - 1 - j :, i, j][:height, :width] for i, j in np.ndindex(P, P)]
    return x + np.mean(overlapping, axis=0)


def image_step(mean, lr, beta):
    """Eq. 5: x = x̄ + Aᵀ(AAᵀ + (P²β/λ)I)⁻¹(y − Ax̄). A shrinks each axis in turn, so each is diagonalised."""
    down, across = (resizing(S * side, side) for side in lr.shape)
    (a, u), (b, v) = np.linalg.eigh(down @ down.T), np.linalg.eigh(across @ across.T)
    error = u.T @ (lr - down @ mean @ across.T) @ v
    return mean + down.T @ u @ (error / (np.outer(a, b) + N * beta / LAMBDA)) @ v.T @ across


def reconstruct(lr, mixture):
    """Algorithm 1: half-quadratic splitting, as in EPLL, with a β that doubles."""
    x = resized(lr, S)
    for done in range(ROUNDS):
        x = patch_step(image_step(x, lr, BETA * 2**done), mixture)
    return x


if __name__ == "__main__":
    truth = data.camera()[80:224, 180:324] / 255
    lr = resized(truth, 1 / S)
    for name, result in {"bicubic": resized(lr, S), "GMM": reconstruct(lr, train(lr))}.items():
        print(f"{name}: {peak_signal_noise_ratio(truth, result, data_range=1):.2f} dB")
