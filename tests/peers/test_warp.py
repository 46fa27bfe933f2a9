"""Warps, moves and arithmetic against OpenCV, Pillow and SciPy."""

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

AFFINE = np.array([[1.1, -0.3, 20.4], [0.25, 0.9, -11.7]])
PERSPECTIVE = np.array([[1.1, -0.3, 20.4], [0.25, 0.9, -11.7], [0.001, -0.0007, 1]])
BORDERS = {
    "constant": (cv2.BORDER_CONSTANT, "grid-constant"),
    "replicate": (cv2.BORDER_REPLICATE, "nearest"),
    "reflect": (cv2.BORDER_REFLECT, "reflect"),
    "reflect101": (cv2.BORDER_REFLECT_101, "mirror"),
    "wrap": (cv2.BORDER_WRAP, "grid-wrap"),
}


def text(matrix):
    return "//".join("/".join(map(str, row)) for row in matrix)


def distance(found, expected):
    assert found.shape == expected.shape
    return np.abs(found.astype(float) - expected)


@pytest.fixture
def run_with(run, tmp_path):
    def through(image, further, step):
        options = []
        for index, other in enumerate(further):
            np.save(tmp_path / f"{index}.npy", other)
            options += ["--with", tmp_path / f"{index}.npy"]
        return run(image, step, *options)

    return through


@pytest.mark.parametrize("border", BORDERS)
def test_a_linear_warp_equals_scipy(run, photo, border):
    image = photo(np.uint8)
    found = run(image, f"affine:{text(AFFINE)},inverse=true,size=250x160,border={border}")
    # SciPy's points are (row, column).
    matrix = AFFINE[::-1][:, [1, 0, 2]]
    expected = ndimage.affine_transform(image, matrix, output_shape=(160, 250), output=float, order=1, mode=BORDERS[border][1])
    assert distance(found, expected).max() <= 0.501


@pytest.mark.parametrize("border", BORDERS)
def test_a_cubic_warp_equals_opencv_where_that_does_not_round_positions(run, photo, border):
    image, inverse = photo(np.uint16), np.array([[29, -7, 150], [9, 35, -410]]) / 32
    found = run(image, f"affine:{text(inverse)},inverse=true,filter=cubic,border={border}")
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    expected = cv2.warpAffine(image, inverse, image.shape[::-1], flags=flags, borderMode=BORDERS[border][0])
    assert distance(found, expected).max() <= 1


def test_matrices_mean_what_they_do_in_opencv(run, photo):
    image = photo(np.float32)
    expected = cv2.warpPerspective(image, PERSPECTIVE, (220, 140), borderMode=cv2.BORDER_REFLECT)
    found = run(image, f"perspective:{text(PERSPECTIVE)},size=220x140,border=reflect")
    # OpenCV may round positions to a 32nd of a pixel.
    assert distance(found, expected).max() < 1 / 64
    image = photo(np.uint8, 3)
    expected = cv2.warpAffine(image, AFFINE, image.shape[1::-1], flags=cv2.INTER_NEAREST)
    assert (run(image, f"affine:{text(AFFINE)},filter=nearest") != expected).mean() < 0.005


def test_remap_equals_opencv(run_with, photo):
    image = photo(np.uint8, 3)
    xy = (np.random.default_rng(1).integers(-300, 7000, (50, 70, 2)) / 32).astype(np.float32)
    expected = cv2.remap(image, xy, None, cv2.INTER_LINEAR)
    assert distance(run_with(image, [xy], "remap,size=70x50"), expected).max() <= 1
    assert distance(run_with(image, [xy[..., 0], xy[..., 1]], "remap,size=70x50"), expected).max() <= 1


@pytest.mark.parametrize("degrees", [17, -100])
def test_rotate_equals_pillow(run, photo, degrees):
    image = photo(np.uint8)
    found = run(image, f"rotate:{degrees},border=replicate")
    height, width = found.shape
    grown = Image.fromarray(image).rotate(degrees, expand=True)
    assert 0 <= grown.width - width <= 2 and 0 <= grown.height - height <= 2
    # Pillow's canvas can be larger, so this one is centred on a sheet of our size.
    margins = (width - image.shape[1]) / 2, (height - image.shape[0]) / 2
    turn = lambda pixels: np.asarray(
        Image.fromarray(np.pad(pixels.astype(np.float32), (0, 200))).rotate(
            degrees, Image.BILINEAR, center=(image.shape[1] / 2, image.shape[0] / 2), translate=margins
        )
    )[:height, :width]
    is_inside = turn(np.ones_like(image)) > 0.9999
    assert is_inside.sum() > 0.95 * image.size
    assert distance(found, turn(image))[is_inside].max() <= 0.53


def test_moves_equal_opencv(run, photo):
    image = photo(np.uint8)
    for step, expected in {
        "flip:x": cv2.flip(image, 1),
        "flip:y": cv2.flip(image, 0),
        "flip:xy": cv2.flip(image, -1),
        "transpose": cv2.transpose(image),
        "rotate:90": cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE),
        "rotate:-90": cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE),
        "crop:50x40,x=7,y=9": image[9:49, 7:57],
        **{f"pad:3,left=250,top=0,border={name}": cv2.copyMakeBorder(image, 0, 3, 250, 3, mode) for name, (mode, _) in BORDERS.items()},
    }.items():
        assert np.array_equal(run(image, step), expected), step


def test_arithmetic_equals_opencv(run, run_with, photo):
    a = photo(np.uint8, 3)
    b = a[::-1, ::-1].copy()
    for step, expected, most in [
        ("add", cv2.add(a, b), 0),
        ("subtract", cv2.subtract(a, b), 0),
        ("absdiff", cv2.absdiff(a, b), 0),
        ("multiply", cv2.multiply(a, b, scale=1 / 255), 0),
        ("blend:0.3,first=0.8,offset=5", cv2.addWeighted(a, 0.8, b, 0.3, 5), 1),
    ]:
        assert distance(run_with(a, [b], step), expected).max() <= most, step
    gray, table = photo(np.uint8), np.random.default_rng(1).integers(0, 256, 256, np.uint8)
    assert np.array_equal(run(gray, f"lut:{text([table])}"), cv2.LUT(gray, table))
