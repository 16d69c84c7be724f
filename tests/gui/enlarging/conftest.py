import PIL.Image
import pytest


@pytest.fixture
def jpeg(photo):
    PIL.Image.open(photo).save(photo.with_suffix(".jpg"), quality=50)
    return photo.with_suffix(".jpg")


@pytest.fixture
def enlarging(empty_window, jpeg, drop, settle):
    drop(empty_window, jpeg)
    settle(empty_window)
    return empty_window


@pytest.fixture
def choose_size():
    def choose(sizes, text):
        next(action for action in sizes.other.menu().actions() if action.text() == text).trigger()

    return choose
