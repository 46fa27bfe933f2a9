"""The command's files against Pillow's."""

import numpy as np
import pytest
from PIL import Image


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("lossless", [False, True])
def test_webp_reads_as_in_pillow(gpuimg, photo, tmp_path, channels, lossless):
    Image.fromarray(photo(np.uint8, channels)).save(tmp_path / "in.webp", lossless=lossless)
    gpuimg("run", tmp_path / "in.webp", tmp_path / "out.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), np.asarray(Image.open(tmp_path / "in.webp")))


@pytest.mark.parametrize("channels", [3, 4])
def test_pillow_reads_our_webp_exactly(gpuimg, photo, tmp_path, channels):
    np.save(tmp_path / "in.npy", photo(np.uint8, channels))
    gpuimg("run", tmp_path / "in.npy", tmp_path / "out.webp")
    np.testing.assert_array_equal(np.asarray(Image.open(tmp_path / "out.webp")), photo(np.uint8, channels))


def test_an_animated_webp_is_refused(gpuimg, photo, tmp_path):
    first, second = (Image.fromarray(frame) for frame in (photo(np.uint8, 3), ~photo(np.uint8, 3)))
    first.save(tmp_path / "in.webp", save_all=True, append_images=[second])
    with pytest.raises(AssertionError, match="animated"):
        gpuimg("run", tmp_path / "in.webp", tmp_path / "out.npy")
