"""The command's files against those of Pillow, OpenCV, tifffile and OpenEXR.

GPUIMG_DATA names a folder of real images, each of which must read as it does there.
"""

import json
import os
import re
import subprocess
from pathlib import Path

import cv2
import numpy as np
import OpenEXR
import pytest
import tifffile
from conftest import COMMAND
from PIL import Image, ImageCms, ImageOps

SUFFIXES = {".png", ".jpg", ".tiff", ".exr"}
DATA = os.environ.get("GPUIMG_DATA")
REAL_FILES = sorted(path for path in Path(DATA).rglob("*") if path.suffix in SUFFIXES) if DATA else []
assert REAL_FILES or not DATA, f"{DATA} holds no image"


@pytest.fixture
def convert(gpuimg, tmp_path):
    """Runs the command between two names in the test's folder, and gives the second."""

    def call(source, name, *steps):
        gpuimg("run", tmp_path / source, tmp_path / name, *steps)
        return tmp_path / name

    return call


@pytest.fixture
def read(convert):
    return lambda source, *options: np.load(convert(source, "read.npy", *options))


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


def read_opencv(path):
    image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    return image if image.ndim == 2 else image[..., [2, 1, 0, 3][: image.shape[2]]]


def read_exr(path):
    return {name: channel.pixels for name, channel in OpenEXR.File(str(path), separate_channels=True).channels().items()}


def stacked(channels, names):
    return np.dstack([channels[name] for name in names]).squeeze()


def write_exr(path, channels, **header):
    OpenEXR.File(header, {name: np.ascontiguousarray(plane) for name, plane in channels.items()}).write(str(path))


def to_linear(signal):
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def to_srgb(light):
    light = np.clip(light.astype(np.float64), 0, 1)
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize("path", REAL_FILES, ids=lambda path: path.name)
def test_a_real_file_reads_right(read, path):
    found = read(path)
    if path.suffix == ".exr":
        assert_same(found.view(np.uint16), stacked(read_exr(path), "RGB").view(np.uint16))
    elif path.suffix == ".jpg":
        # JPEG leaves the rounding and the chroma filter to the decoder.
        error = np.abs(found.astype(int) - np.asarray(ImageOps.exif_transpose(Image.open(path))))
        assert error.max() <= 6 and error.mean() < 0.3
    elif path.suffix == ".tiff":
        with tifffile.TiffFile(path) as file:
            image, palette = file.asarray(), file.pages[0].colormap
        assert_same(found, image if palette is None else palette.T[image])
    else:
        expected = read_opencv(path)
        assert_same(found, expected[..., 2:] if found.shape[2:] == (2,) else expected)


TIFF_LAYOUTS = [
    {},
    {"byteorder": ">", "rowsperstrip": 7, "compression": "zlib"},
    {"bigtiff": True, "tile": (32, 48)},
    {"bigtiff": True, "byteorder": ">", "tile": (16, 16), "compression": "zlib", "planarconfig": "separate"},
]


@pytest.mark.parametrize(
    "stored, held",
    [("u1", "u1"), ("i1", "i2"), ("u2", "u2"), ("i2", "i2"), ("u4", "f4"), ("i4", "f4"), ("f2", "f2"), ("f4", "f4")],
)
def test_tiff_of_each_type_reads_in_each_layout(read, photo, tmp_path, stored, held):
    image = photo(np.dtype(stored), 3)
    image = image >> 8 if stored in ("u4", "i4") else image
    for layout in TIFF_LAYOUTS:
        planes = np.moveaxis(image, 2, 0) if "planarconfig" in layout else image
        predictor = "compression" in layout and stored[0] != "f"
        tifffile.imwrite(tmp_path / "in.tif", planes, photometric="rgb", predictor=predictor, **layout)
        assert_same(read("in.tif"), image.astype(held))


@pytest.mark.parametrize("dtype", [np.uint32, np.int32, np.float64])
def test_tiff_is_rounded_only_on_request(read, photo, tmp_path, dtype):
    tifffile.imwrite(tmp_path / "in.tif", photo(dtype))
    with pytest.raises(AssertionError, match="add --round"):
        read("in.tif")
    assert_same(read("in.tif", "--round"), photo(dtype).astype(np.float32))


@pytest.mark.parametrize(
    "mode, shown, compression",
    [
        ("1", "L", "raw"),
        ("1", "L", "group4"),
        ("P", "RGB", "tiff_lzw"),
        ("LA", "LA", "packbits"),
        ("RGBA", "RGBA", "tiff_adobe_deflate"),
        ("I", "F", "tiff_lzw"),
    ],
)
def test_tiff_reads_as_in_pillow(read, photo, tmp_path, mode, shown, compression):
    image = Image.fromarray(photo(np.uint8, 4 if "A" in mode else 3)).convert(mode)
    image.save(tmp_path / "in.tif", compression=compression)
    assert_same(read("in.tif"), np.asarray(image.convert(shown)))


def test_every_page_is_processed_and_kept(convert, read, gpuimg, photo, tmp_path):
    pages = [photo(np.uint8), photo(np.float32, 3)[:50, :9], photo(np.uint16)[:1]]
    for page in pages:
        tifffile.imwrite(tmp_path / "in.tif", page, append=True, photometric="rgb" if page.ndim == 3 else "minisblack")
    with tifffile.TiffFile(convert("in.tif", "out.tif", "flip:x")) as result:
        for found, page in zip(result.pages, pages, strict=True):
            assert_same(found.asarray().squeeze(), page[:, ::-1].squeeze())
    assert_same(read("in.tif", "--page", "2"), pages[1])
    reports = json.loads(gpuimg("stats", tmp_path / "in.tif", "--json"))["pages"]
    assert [report["max"][0] for report in reports] == [np.atleast_3d(page)[..., 0].max() for page in pages]


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
@pytest.mark.parametrize("one_directory", [False, True])
def test_a_hyperstack_keeps_what_is_still_true(convert, photo, tmp_path, dtype, one_directory):
    stack = photo(dtype)[:120].reshape(2, 3, 2, 10, -1)
    metadata = {"axes": "TZCYX", "unit": "um", "spacing": 0.5, "finterval": 2.0}
    tifffile.imwrite(
        tmp_path / "in.tif", stack, imagej=True, resolution=(4, 4), metadata=metadata, truncate=one_directory
    )
    for step, expected, unit in [("flip:x", stack[..., ::-1], "um"), ("transpose", stack.swapaxes(3, 4), None)]:
        with tifffile.TiffFile(convert("in.tif", "out.tif", step)) as result:
            assert_same(result.asarray(), expected)
            assert (result.series[0].axes, result.imagej_metadata["finterval"]) == ("TZCYX", 2.0)
            assert result.imagej_metadata.get("unit") == unit
            assert result.pages[0].resolution == ((4, 4) if unit else (1, 1))


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_an_array_of_pages_keeps_its_shape(convert, photo, tmp_path, dtype):
    stack = photo(dtype)[:100].reshape(2, 5, 10, -1)
    tifffile.imwrite(tmp_path / "in.tif", stack)
    assert_same(tifffile.imread(convert("in.tif", "out.tif")), stack)
    assert_same(tifffile.imread(convert("in.tif", "out.tif", "crop:9x8")), stack[..., :8, :9].reshape(10, 8, 9))


@pytest.fixture
def notices(tmp_path):
    """Runs the command from in.tif, and gives its standard error."""

    def call(name, *steps):
        arguments = [COMMAND, "run", "in.tif", name, *steps]
        return subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True).stderr

    return call


@pytest.mark.parametrize("photometric, channels", [("rgb", 4), ("minisblack", 2), ("minisblack", 3)])
def test_an_extra_channel_is_not_alpha(convert, photo, tmp_path, photometric, channels):
    image = photo(np.uint8, channels)
    image[..., -1] = 0
    extras = (0,) * (channels - (3 if photometric == "rgb" else 1))
    tifffile.imwrite(tmp_path / "in.tif", image, photometric=photometric, planarconfig="contig", extrasamples=extras)
    with tifffile.TiffFile(convert("in.tif", "out.tif", "box:3")) as result:
        assert (result.pages[0].photometric.name.lower(), result.pages[0].extrasamples) == (photometric, extras)
        assert_same(result.asarray()[1:-1, 1:-1], cv2.blur(image, (3, 3))[1:-1, 1:-1])


def test_georeferencing_is_kept_or_reported(notices, photo, tmp_path):
    place = {33550: ("d", (30.0, 30.0, 0.0)), 33922: ("d", (0, 0, 0, 5e5, 4e6, 0)), 34735: ("H", (1, 1, 0, 0))}
    tags = {**place, 34737: ("s", "WGS 84|"), 42113: ("s", "0")}
    extratags = [(code, kind, len(value), value) for code, (kind, value) in tags.items()]
    tifffile.imwrite(tmp_path / "in.tif", photo(np.uint8), byteorder=">", extratags=extratags)
    for step, kept, lost in [
        ("median:3", set(tags), []),
        ("flip:x", {42113}, ["georeferencing"]),
        ("invert", set(tags) - {42113}, ["no-data value"]),
    ]:
        assert re.findall("the (.*) is left out", notices("out.tif", step)) == lost
        with tifffile.TiffFile(tmp_path / "out.tif") as result:
            found = {tag.code: tag.value for tag in result.pages[0].tags if tag.code in tags}
        assert found == {code: tags[code][1] for code in kept}
    assert "georeferencing is left out" in notices("out.png")


def test_ome_xml_is_kept_or_reported(notices, photo, tmp_path):
    stack = photo(np.uint16)[:120].reshape(2, 3, 2, 10, -1)
    metadata = {"axes": "TZCYX", "PhysicalSizeX": 0.5, "PhysicalSizeXUnit": "µm", "UUID": "urn:uuid:1"}
    tifffile.imwrite(tmp_path / "in.tif", stack, ome=True, metadata=metadata)
    xml = tifffile.tiffcomment(tmp_path / "in.tif")
    for options in [["crop:9x8"], ["convert:f32"], ["--page", "1"]]:
        assert "OME-XML is left out" in notices("out.tif", *options)
        assert not tifffile.TiffFile(tmp_path / "out.tif").is_ome

    def name_the_file(number):
        element = f'<TiffData\\1><UUID FileName="in.tif">urn:uuid:{number}</UUID></TiffData>'
        tifffile.tiffcomment(tmp_path / "in.tif", re.sub("<TiffData([^>]*)/>", element, xml).encode())

    name_the_file(1)
    assert "left out" not in notices("out.tif", "flip:x")
    with tifffile.TiffFile(tmp_path / "out.tif") as result:
        assert result.ome_metadata == re.sub("(<TiffData[^>]*)/>", r"\1></TiffData>", xml)
        assert_same(result.asarray(), stack[..., ::-1])
    name_the_file(2)
    assert "OME-XML is left out" in notices("out.tif")


def test_resolution_is_kept_until_the_scale_changes(convert, photo, tmp_path):
    Image.fromarray(photo(np.uint8)).save(tmp_path / "0.jpg", dpi=(300, 150))
    names = ["0.jpg", "1.png", "2.tif", "3.jpg"]
    for source, name in zip(names, names[1:]):
        assert Image.open(convert(source, name, "flip:x")).info["dpi"] == pytest.approx((300, 150), abs=0.02)
    assert "dpi" not in Image.open(convert("0.jpg", "out.png", "transpose")).info


@pytest.mark.parametrize("compression", ["NO", "RLE", "ZIPS", "ZIP", "PIZ", "PXR24", "B44", "B44A", "DWAA", "DWAB"])
@pytest.mark.parametrize("dtype, names", [(np.float16, "RGBA"), (np.float32, "Y")])
def test_exr_reads_as_in_openexr(read, photo, tmp_path, compression, dtype, names):
    channels = dict(zip(names, np.moveaxis(photo(dtype, 4) * 8, 2, 0)))
    write_exr(tmp_path / "in.exr", channels, compression=getattr(OpenEXR, f"{compression}_COMPRESSION"))
    found, expected = read("in.exr"), stacked(read_exr(tmp_path / "in.exr"), names)
    assert found.dtype == dtype
    # DWA leaves the rounding of its cosine transform to the decoder.
    np.testing.assert_allclose(found, expected, rtol=0.01 if "DWA" in compression else 0)


def test_exr_to_exr_loses_nothing(convert, tmp_path):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16).reshape(256, 256)
    channels = {"R": halves, "G": halves.T, "B": halves[::-1], "A": np.zeros_like(halves), "Z": halves.astype("f4")}
    aces = (0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, 0.32168, 0.33767)
    windows = {"dataWindow": ((-5, 9), (250, 264)), "displayWindow": ((0, 0), (299, 299))}
    write_exr(tmp_path / "in.exr", channels, chromaticities=aces, owner="someone", **windows)
    out = convert("in.exr", "out.exr")
    assert {name: plane.tobytes() for name, plane in read_exr(out).items()} == {
        name: plane.tobytes() for name, plane in channels.items()
    }
    before, after = (OpenEXR.File(str(path)) for path in (tmp_path / "in.exr", out))
    for key in ["chromaticities", "owner", *windows]:
        assert_same(after.header()[key], before.header()[key])
    with pytest.raises(AssertionError, match="primaries"):
        convert("in.exr", "out.png")


def test_png_becomes_linear_premultiplied_exr_and_comes_back(convert, photo, tmp_path):
    image = photo(np.uint8, 4) | np.array([0, 0, 0, 1], np.uint8)
    Image.fromarray(image).save(tmp_path / "in.png")
    alpha = image[..., 3:] / 255
    expected = np.dstack([to_linear(image[..., :3] / 255) * alpha, alpha])
    np.testing.assert_allclose(stacked(read_exr(convert("in.png", "out.exr")), "RGBA"), expected, atol=1e-5)
    np.testing.assert_allclose(read_opencv(convert("out.exr", "out.png")), image.astype(int) * 257, atol=1)
    over_black = read_opencv(convert("out.exr", "out.ppm"))
    np.testing.assert_allclose(over_black, to_srgb(expected[..., :3]) * 65535, atol=1)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("name, channels", [("a.pgm", 1), ("a.ppm", 3), ("a.pnm", 3)])
def test_pnm_agrees_with_opencv(convert, read, photo, tmp_path, dtype, name, channels):
    image = photo(dtype, channels)
    for is_binary in [0, 1]:
        cv2.imwrite(str(tmp_path / name), image[..., ::-1] if channels == 3 else image, [cv2.IMWRITE_PXM_BINARY, is_binary])
        assert_same(read(name), image)
    assert_same(read_opencv(convert("read.npy", name)), image)


def test_pbm_agrees_with_pillow(convert, read, photo, tmp_path):
    image = Image.fromarray(photo(np.uint8)).convert("1")
    image.save(tmp_path / "in.pbm")
    assert_same(read("in.pbm"), np.asarray(image.convert("L")))
    assert_same(np.asarray(Image.open(convert("in.pbm", "out.pbm"))), np.asarray(image))


def test_a_profile_passes_through_every_format_that_holds_one(convert, photo, tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(photo(np.uint8, 3)).save(tmp_path / "0.jpg", icc_profile=profile)
    names = ["0.jpg", "1.png", "2.tif", "3.webp", "4.jpg"]
    for source, name in zip(names, names[1:]):
        assert Image.open(convert(source, name, "flip:x")).info["icc_profile"] == profile
    assert "icc_profile" not in Image.open(convert("0.jpg", "out.jpg", "color:srgb,primaries=p3")).info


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
