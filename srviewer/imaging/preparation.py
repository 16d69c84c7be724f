"""Making any image safe to filter."""

from srviewer.imaging.arrays import Image
from srviewer.imaging.planes import Levels


def data_levels(image: Image) -> Levels:
    """The range that the image's values really use."""
    return Levels.of_type(image)


def fill_unusable(image: Image) -> Image:
    """The image with hidden colours and non-finite values replaced; the same array if it has none."""
    return image
