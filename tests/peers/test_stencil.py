"""The 2D filter, the Laplacian, the bilateral filter and Canny against OpenCV and SciPy."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

BORDERS = {
    "replicate": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT,
    "reflect101": cv2.BORDER_REFLECT_101,
    "constant": cv2.BORDER_CONSTANT,
}


@pytest.fixture(autouse=True)
def opencv_without_ipp():
    """Intel's library replaces some of OpenCV's filters with ones that round differently."""
    was_used = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    yield
    cv2.ipp.setUseIPP(was_used)


def random_taps(width, height):
    return ((np.random.default_rng(1).random((height, width)) * 3 - 0.5) / (width * height)).astype(np.float32)


def filter2d(taps):
    return "filter2d:" + "//".join("/".join(map(str, row)) for row in taps)


def assert_within(found, expected, tolerance):
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    assert np.abs(found.astype(float) - expected).max() <= tolerance


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(
    "dtype, channels, width, height",
    [(np.uint8, 1, 3, 3), (np.uint8, 3, 5, 5), (np.uint8, 3, 10, 4), (np.uint16, 1, 37, 34), (np.float32, 1, 12, 7)],
)
def test_filter2d(run, photo, dtype, channels, width, height, border):
    image, taps = photo(dtype, channels), random_taps(width, height)
    expected = cv2.filter2D(image, -1, taps, delta=3, borderType=BORDERS[border])
    assert_within(run(image, f"{filter2d(taps)},delta=3,border={border}"), expected, 1e-5 if dtype == np.float32 else 1)


def test_filter2d_wraps_as_scipy_does(run, photo):
    image, taps = photo(np.float32), random_taps(11, 6)
    assert_within(run(image, f"{filter2d(taps)},border=wrap"), ndimage.correlate(image, taps, mode="wrap"), 1e-5)


@pytest.mark.parametrize("size", [1, 7, 9])
def test_laplacian_of_bytes(run, photo, size):
    image = photo(np.uint8)
    assert_within(run(image, f"laplacian,size={size}"), cv2.Laplacian(image, cv2.CV_16S, ksize=size), 0)


def test_laplacian_of_floats(run, photo):
    image = photo(np.float32, 3)
    assert_within(run(image, "laplacian,size=3"), cv2.Laplacian(image, cv2.CV_32F, ksize=3), 1e-5)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(
    "dtype, channels, diameter, color", [(np.uint8, 1, 5, 20), (np.uint8, 3, 9, 50), (np.uint8, 3, 14, 50), (np.float32, 1, 15, 0.1)]
)
def test_bilateral(run, photo, dtype, channels, diameter, color, border):
    image = photo(dtype, channels)
    expected = cv2.bilateralFilter(image, diameter, color, 3, borderType=BORDERS[border])
    found = run(image, f"bilateral:{diameter},color={color},space=3,border={border}")
    assert_within(found, expected, 1e-4 if dtype == np.float32 else 1)


@pytest.mark.parametrize("low, high", [(50, 150), (0, 300), (20.7, 90.2), (120, 40)])
@pytest.mark.parametrize("channels, norm", [(1, "l1"), (3, "l2"), (4, "l1")])
@pytest.mark.parametrize("levels", [256, 8])
def test_canny(run, photo, channels, norm, low, high, levels):
    image = photo(np.uint8, channels) & (256 - 256 // levels)
    expected = cv2.Canny(image, low, high, L2gradient=norm == "l2")
    assert expected.any()
    assert_within(run(image, f"canny:{low},high={high},norm={norm}"), expected, 0)
