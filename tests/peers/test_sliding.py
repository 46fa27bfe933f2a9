"""The box blur and morphology against OpenCV and SciPy."""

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
SHAPES = {"rect": cv2.MORPH_RECT, "cross": cv2.MORPH_CROSS, "ellipse": cv2.MORPH_ELLIPSE}
OPERATIONS = {
    "erode": cv2.MORPH_ERODE,
    "dilate": cv2.MORPH_DILATE,
    "open": cv2.MORPH_OPEN,
    "close": cv2.MORPH_CLOSE,
    "gradient": cv2.MORPH_GRADIENT,
    "tophat": cv2.MORPH_TOPHAT,
    "blackhat": cv2.MORPH_BLACKHAT,
}


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(
    "dtype, channels, width, height",
    [
        (np.uint8, 1, 3, 3),
        (np.uint8, 3, 4, 7),
        (np.uint8, 1, 18, 40),
        (np.uint8, 1, 301, 201),
        (np.uint16, 3, 11, 2),
        (np.float32, 1, 5, 5),
        (np.float32, 2, 230, 16),
    ],
)
def test_box_equals_blur(run, photo, dtype, channels, width, height, border):
    image = photo(dtype, channels)
    found = run(image, f"box:{width}x{height},border={border}")
    is_float = dtype == np.float32
    exact = cv2.blur(image.astype(np.float64), (width, height), borderType=BORDERS[border])
    assert np.abs(found - exact).max() <= (1e-6 if is_float else 0.5 + 1e-9)
    theirs = cv2.blur(image, (width, height), borderType=BORDERS[border])
    assert np.abs(found - theirs.astype(np.float64)).max() <= (1e-6 if is_float else 1)


def test_wrapping_equals_scipy(run, photo):
    image = photo(np.uint8)
    exact = ndimage.uniform_filter(image.astype(np.float64), (40, 18), mode="wrap")
    assert np.abs(run(image, "box:18x40,border=wrap") - exact).max() <= 0.5 + 1e-9
    assert np.array_equal(run(image, "erode:190x15,border=wrap"), ndimage.minimum_filter(image, (15, 190), mode="wrap"))


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("shape, width, height", [("rect", 3, 3), ("ellipse", 20, 17)])
def test_operations_equal_opencv(run, photo, operation, shape, width, height):
    image, element = photo(np.uint8), cv2.getStructuringElement(SHAPES[shape], (width, height))
    found = run(image, f"{operation}:{width}x{height},shape={shape}")
    assert np.array_equal(found, cv2.morphologyEx(image, OPERATIONS[operation], element))


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(
    "dtype, channels, operation, shape, width, height",
    [
        (np.uint8, 3, "erode", "rect", 32, 20),
        (np.uint8, 1, "erode", "rect", 250, 16),
        (np.uint8, 1, "erode", "cross", 6, 30),
        (np.uint8, 1, "erode", "ellipse", 6, 4),
        (np.float32, 3, "dilate", "ellipse", 19, 24),
    ],
)
def test_borders_equal_opencv(run, photo, dtype, channels, operation, shape, width, height, border):
    image, element = photo(dtype, channels), cv2.getStructuringElement(SHAPES[shape], (width, height))
    value = 0.5 if dtype == np.float32 else 70
    step = f"{operation}:{width}x{height},shape={shape},border={border}" + f",value={value}" * (border == "constant")
    theirs = cv2.morphologyEx(image, OPERATIONS[operation], element, borderType=BORDERS[border], borderValue=(value,) * 4)
    assert np.array_equal(run(image, step), theirs)


@pytest.mark.parametrize("width, height", [(17, 17), (18, 30), (31, 31), (64, 5), (2, 50), (101, 101), (200, 131)])
def test_ellipses_are_those_of_opencv(run, width, height):
    dot = np.full((height + 2, width + 2), 255, np.uint8)
    dot[height // 2 + 1, width // 2 + 1] = 0
    theirs = cv2.erode(dot, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, height)))
    assert np.array_equal(run(dot, f"erode:{width}x{height},shape=ellipse"), theirs)


@pytest.mark.parametrize("operation", ["erode", "dilate"])
def test_any_mask_equals_opencv(run, photo, operation):
    image, mask = photo(np.uint8), np.array([[1, 0, 0, 1], [0, 0, 0, 1], [1, 1, 0, 0]], np.uint8)
    text = "//".join("/".join(map(str, row)) for row in mask)
    assert np.array_equal(run(image, f"{operation}:{text}"), cv2.morphologyEx(image, OPERATIONS[operation], mask))
