"""The settings of ``gmm``."""

from dataclasses import dataclass

from srviewer.methods.core.parameters import parameter


@dataclass(frozen=True)
class GmmParameters:
    components: int = parameter(
        16,
        "Components",
        "The Gaussians in the mixture. With bic, the Bayesian information criterion chooses their number.",
        low=1,
        high=64,
        zero_means="bic",
    )
    rounds: int = parameter(
        3, "Rounds", "How often the patch step and the image step alternate.", low=1, high=8
    )
    patch: int = parameter(
        6,
        "Patch size",
        "The side of a patch, in pixels of the enlarged estimate.",
        low=3,
        high=9,
    )
    low_band: str = parameter(
        "shrunk",
        "Low band",
        "What stands for a blurry version of the input in training: the input shrunk and enlarged again, "
        "or the paper's Gaussian blur.",
        choices=("shrunk", "blurred"),
        advanced=True,
    )
    sigma: float = parameter(
        0.5, "Blur σ", "The width of the blurred low band, in input pixels.", low=0.3, high=3, advanced=True
    )
    fidelity: float = parameter(
        0.0,
        "Fidelity λ",
        "The weight of agreeing with the input. Auto lowers it for a noisy or compressed input.",
        zero_means="auto",
        low=1,
        high=1e7,
        logarithmic=True,
        advanced=True,
    )
    beta: float = parameter(
        1.0,
        "First β",
        "The weight of agreeing with the predicted patches, in the first image step.",
        low=0.01,
        high=1000,
        logarithmic=True,
        advanced=True,
    )
    beta_growth: float = parameter(
        2.0, "β growth", "What β is multiplied by after each round.", low=1, high=10, advanced=True
    )
    last_step: str = parameter(
        "image",
        "Last step",
        "The step that ends the last round. The paper ends on the patch step.",
        choices=("image", "patch"),
        advanced=True,
    )
    refit: bool = parameter(
        True,
        "Refit each round",
        "Fit a new mixture to what the earlier rounds left. One mixture, used again, over-sharpens.",
        advanced=True,
    )
    dense: bool = parameter(
        False,
        "Patch at every pixel",
        "Cut a patch at every output pixel, as the paper does, instead of one for each input pixel. Slower.",
        advanced=True,
    )
    normalise: bool = parameter(
        True,
        "Normalise contrast",
        "Divide each patch by its contrast, so that faint and strong edges share a component.",
        advanced=True,
    )
    fold: bool = parameter(
        True,
        "Fold symmetries",
        "Flip, rotate and negate each patch into one pose, so that one example teaches 16.",
        advanced=True,
    )
    pyramid: bool = parameter(
        True,
        "More examples",
        "Also learn from shifted and resized copies of the input.",
        advanced=True,
    )
    triple: str = parameter(
        "doubling",
        "Route to ×3",
        "Reach ×3 by doubling twice and shrinking, or in one direct step, as the paper does.",
        choices=("doubling", "direct"),
        advanced=True,
    )
    directions: int = parameter(
        18,
        "Directions",
        "The principal directions of a low-band patch that the mixture models.",
        low=2,
        high=40,
        zero_means="all",
        advanced=True,
    )
    passes: int = parameter(
        5, "EM passes", "The passes of expectation-maximisation in a fit.", low=1, high=50, advanced=True
    )
    seed: int = parameter(
        0, "Seed", "Chooses the sampled patches and EM's start.", low=0, high=9999, advanced=True
    )


PUBLISHED = {
    # The paper's own choices.
    "components": 0,
    "patch": 5,
    "low_band": "blurred",
    "last_step": "patch",
    "refit": False,
    "dense": True,
    "normalise": False,
    "fold": False,
    "pyramid": False,
    "triple": "direct",
    "directions": 0,
    # Ours, like λ and β: the values are missing from the text of the paper that we have.
    "fidelity": 1e6,
    "rounds": 2,
    "passes": 12,
}
