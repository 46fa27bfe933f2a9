"""`resize` and `tensor` against OpenCV and Pillow."""

import cv2
import numpy as np
import pytest
from PIL import Image

OPENCV = {"linear": cv2.INTER_LINEAR, "cubic": cv2.INTER_CUBIC, "area": cv2.INTER_AREA}
PILLOW = {"triangle": Image.BILINEAR, "catmull-rom": Image.BICUBIC, "lanczos": Image.LANCZOS}
# From 203x131: down, by whole ratios across, up, one each way, and to next to nothing.
SIZES = [(97, 50), (29, 131), (333, 200), (406, 262), (300, 40), (50, 170), (13, 9)]


def by_pillow(image, size, name):
    planes = np.atleast_3d(image).astype(np.float32).transpose(2, 0, 1)
    return np.dstack([np.asarray(Image.fromarray(plane).resize(size, PILLOW[name])) for plane in planes])


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", OPENCV)
def test_equals_opencv(run, photo, name, size):
    step = f"resize:{size[0]}x{size[1]},filter={name}"
    floats = photo(np.float32)
    # OpenCV keeps positions in f32.
    np.testing.assert_allclose(run(floats, step), cv2.resize(floats, size, interpolation=OPENCV[name]), atol=2e-5)
    colours = photo(np.uint8, 3)
    expected = cv2.resize(colours, size, interpolation=OPENCV[name])
    assert np.abs(run(colours, step).astype(int) - expected).max() <= 1


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", PILLOW)
def test_equals_pillow(run, photo, name, size):
    step = f"resize:{size[0]}x{size[1]},filter={name}"
    floats = photo(np.float32)
    np.testing.assert_allclose(run(floats, step), by_pillow(floats, size, name)[..., 0], atol=2e-6)
    # Hard edges overshoot, and are clamped only at the end.
    colours = np.where(photo(np.uint8, 3) > 110, 255, 0).astype(np.uint8)
    assert np.abs(run(colours, step) - by_pillow(colours, size, name).clip(0, 255)).max() <= 0.56


@pytest.mark.parametrize("size", SIZES)
def test_nearest_takes_the_pixel_under_the_centre(run, photo, size):
    image = photo(np.uint8, 3)
    columns, rows = ((2 * np.arange(to) + 1) * side // (2 * to) for to, side in zip(size, image.shape[1::-1]))
    np.testing.assert_array_equal(run(image, f"resize:{size[0]}x{size[1]},filter=nearest"), image[rows][:, columns])


def test_hidden_colour_does_not_bleed_out_of_a_png(gpuimg, tmp_path):
    image = np.zeros((40, 40, 4), np.uint8)
    image[...] = (255, 0, 0, 0)
    image[9:31, 9:31] = (0, 200, 0, 255)
    Image.fromarray(image).save(tmp_path / "in.png")
    gpuimg("run", tmp_path / "in.png", tmp_path / "out.png", "resize:13x13")
    found = np.asarray(Image.open(tmp_path / "out.png"))
    assert np.abs(found[..., 3] - by_pillow(image[..., 3], (13, 13), "lanczos")[..., 0].clip(0, 255)).max() <= 0.51
    assert (found[found[..., 3] > 0][:, :3] == (0, 200, 0)).all()


def test_a_tensor_equals_the_usual_steps_in_opencv(run, photo):
    image = photo(np.uint8, 3)
    mean, deviation = np.array([0.406, 0.456, 0.485]), np.array([0.225, 0.224, 0.229])
    picture = cv2.resize(image[11:111, 3:203, ::-1].astype(np.float32) / 255, (64, 32))
    padded = cv2.copyMakeBorder(picture, 16, 16, 0, 0, cv2.BORDER_CONSTANT, value=(0.447,) * 3)
    step = "tensor:64x64,crop=200x100,x=3,y=11,letterbox=0.447,order=bgr,mean=0.406/0.456/0.485,std=0.225/0.224/0.229"
    np.testing.assert_allclose(run(image, step), (padded - mean) / deviation, atol=1e-4)
