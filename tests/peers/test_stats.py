"""`gpuimg stats` against NumPy, and the contrast steps against OpenCV."""

import json

import cv2
import numpy as np
import pytest


@pytest.mark.parametrize("dtype, channels", [(np.uint8, 3), (np.int16, 2), (np.float32, 1)])
def test_stats(gpuimg, photo, tmp_path, dtype, channels):
    image = photo(dtype, channels)
    np.save(tmp_path / "in.npy", image)
    found = json.loads(gpuimg("stats", tmp_path / "in.npy", "--tile", "100x64", "--json"))

    values = np.atleast_3d(image).astype(np.float64)
    assert (found["height"], found["width"], found["channels"]) == values.shape
    for name in ["sum", "mean", "std", "min", "max"]:
        np.testing.assert_allclose(found[name], getattr(values, name)(axis=(0, 1)), rtol=1e-12)
    rows, columns = range(0, image.shape[0], 64), range(0, image.shape[1], 100)
    tiles = [[values[y : y + 64, x : x + 100].mean(axis=(0, 1)) for x in columns] for y in rows]
    np.testing.assert_allclose(found["tiles"], tiles, rtol=1e-12)


def test_equalize(run, photo):
    for image in [photo(np.uint8), photo(np.uint8) // 9 + 40, np.full((5, 7), 9, np.uint8)]:
        np.testing.assert_array_equal(run(image, "equalize"), cv2.equalizeHist(image))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize(
    "step, limit, grid, size",
    [
        ("clahe", 40, (8, 8), (131, 203)),
        ("clahe:2,grid=4x3", 2, (4, 3), (129, 200)),
        ("clahe:3.5,grid=4x3", 3.5, (4, 3), (130, 200)),
        ("clahe:0,grid=2", 0, (2, 2), (131, 203)),
        ("clahe:2,grid=4", 2, (4, 4), (2, 3)),
    ],
)
def test_clahe(run, photo, dtype, step, limit, grid, size):
    image = photo(dtype)[: size[0], : size[1]].copy()
    found, expected = run(image, step), cv2.createCLAHE(limit, grid).apply(image)
    # A build of OpenCV that fuses multiplies and adds rounds a few samples the other way.
    assert np.abs(found.astype(int) - expected).max() <= 1
    assert np.mean(found != expected) < 0.01


@pytest.mark.parametrize("dtype, level, full", [(np.uint8, 127.5, 255), (np.float32, 0.4, 1)])
def test_threshold(run, photo, dtype, level, full):
    image = photo(dtype)
    np.testing.assert_array_equal(run(image, f"threshold:{level}"), cv2.threshold(image, level, full, cv2.THRESH_BINARY)[1])


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_otsu(run, photo, dtype):
    for image in [photo(dtype), photo(dtype) // 7, np.full((5, 7), 9, dtype)]:
        expected = cv2.threshold(image, 0, np.iinfo(dtype).max, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
        np.testing.assert_array_equal(run(image, "threshold:otsu"), expected)
