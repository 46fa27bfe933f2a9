"""Separable filters, the Gaussian, derivatives and the unsharp mask against OpenCV and SciPy."""

import cv2
import numpy as np
import pytest
from scipy import ndimage


def assert_near(found, expected, tolerance):
    assert found.dtype == expected.dtype and found.shape == expected.shape
    assert np.abs(found.astype(np.float64) - expected).max() <= tolerance


@pytest.mark.parametrize(
    "dtype, channels, sigma, size, tolerance",
    [
        (np.uint8, 3, 0.7, 0, 1),
        (np.uint8, 3, 2.0, 5, 1),
        (np.uint8, 1, 4.0, 0, 1),
        (np.uint16, 3, 20.0, 0, 1),
        (np.float32, 1, 0.25, 0, 1e-6),
        (np.float32, 1, 2.5, 0, 1e-6),
        (np.float32, 1, 3.1, 0, 1e-6),
        (np.float32, 1, 0, 31, 1e-6),
    ],
)
def test_gaussian_equals_opencv(run, photo, dtype, channels, sigma, size, tolerance):
    image = photo(dtype, channels)
    step = f"gaussian:{sigma}" + (f",size={size}" if size else "")
    assert_near(run(image, step), cv2.GaussianBlur(image, (size, size), sigma), tolerance)


@pytest.mark.parametrize("size", [(3, 5), (7, 9), (11, 1)])
def test_gaussian_of_a_size_has_opencvs_taps(run, photo, size):
    image = photo(np.float32)
    assert_near(run(image, "gaussian:0,size={}x{}".format(*size)), cv2.GaussianBlur(image, size, 0), 1e-6)


@pytest.mark.parametrize(
    "border, mode",
    [("replicate", "nearest"), ("reflect", "reflect"), ("reflect101", "mirror"), ("wrap", "wrap"), ("constant", "constant")],
)
def test_gaussian_equals_scipy_at_every_border(run, photo, border, mode):
    image = photo(np.float32)
    expected = ndimage.gaussian_filter(image, (3, 5), mode=mode)
    assert_near(run(image, f"gaussian:5x3,border={border}"), expected, 1e-6)


@pytest.mark.parametrize("axes, size", [("x", 3), ("y", 3), ("xxy", 3), ("x", 1), ("y", 7), ("xxxyy", 7)])
def test_sobel_of_bytes_equals_opencv(run, photo, axes, size):
    image = photo(np.uint8)
    expected = cv2.Sobel(image, cv2.CV_16S, axes.count("x"), axes.count("y"), ksize=size)
    assert_near(run(image, f"sobel:{axes},size={size}"), expected, 0)


def test_the_largest_sobel_equals_opencv(run, photo):
    image = photo(np.float32)
    expected = cv2.Sobel(image, cv2.CV_32F, 1, 2, ksize=31)
    assert_near(run(image, "sobel:xyy,size=31"), expected, 1e-4 * np.abs(expected).max())


@pytest.mark.parametrize("dtype, depth", [(np.uint8, cv2.CV_16S), (np.uint16, cv2.CV_32F)])
@pytest.mark.parametrize("axis", "xy")
def test_scharr_equals_opencv(run, photo, dtype, depth, axis):
    image = photo(dtype)
    assert_near(run(image, f"scharr:{axis}"), cv2.Scharr(image, depth, int(axis == "x"), int(axis == "y")), 0)


def test_even_taps_anchor_as_opencvs(run, photo):
    image = photo(np.float32)
    across, down = (np.random.default_rng(side).random(side).astype(np.float32) - 0.3 for side in (20, 16))
    step = "separable:" + "//".join("/".join(map(str, taps)) for taps in (across, down)) + ",delta=2"
    assert_near(run(image, step), cv2.sepFilter2D(image, -1, across, down, delta=2), 2e-5)


def test_unsharp_equals_opencvs_weighted_sum(run, photo):
    image = photo(np.uint8, 3)
    exact = image.astype(np.float32)
    expected = cv2.addWeighted(exact, 2.5, cv2.GaussianBlur(exact, (25, 25), 4), -1.5, 0, dtype=cv2.CV_8U)
    assert_near(run(image, "unsharp:4,amount=1.5"), expected, 1)
