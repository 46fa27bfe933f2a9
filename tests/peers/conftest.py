"""Compares the `gpuimg` command with OpenCV, Pillow and SciPy. GPUIMG names the command."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT: Path = Path(__file__).parents[2]
COMMAND: str = os.environ.get("GPUIMG", str(ROOT / "target/debug/gpuimg"))


@pytest.fixture
def gpuimg() -> Callable[..., str]:
    """Runs the command, and gives its standard output."""

    def call(*arguments: str | Path) -> str:
        done = subprocess.run([COMMAND, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return call


@pytest.fixture
def run(gpuimg: Callable[..., str], tmp_path: Path) -> Callable[..., np.ndarray]:
    """Takes an array through steps."""

    def through(image: np.ndarray, *steps: str) -> np.ndarray:
        np.save(tmp_path / "in.npy", image)
        gpuimg("run", tmp_path / "in.npy", tmp_path / "out.npy", *steps)
        return np.load(tmp_path / "out.npy")

    return through


@pytest.fixture
def photo() -> Callable[..., np.ndarray]:
    """A part of the sample photograph, with odd sides, in any sample type and 1 to 4 channels."""
    rgb = np.asarray(Image.open(ROOT / "samples/chelsea.png").convert("RGB"))[60:191, 110:313]
    fractions = (np.dstack([rgb, rgb[::-1, ::-1, 0]]) + np.random.default_rng(1).random((*rgb.shape[:2], 4))) / 256

    def make(dtype: type, channels: int = 1) -> np.ndarray:
        values = fractions[..., 0] if channels == 1 else fractions[..., :channels]
        if np.issubdtype(dtype, np.integer):
            limits = np.iinfo(dtype)
            values = np.floor(values * (limits.max - limits.min + 1)) + limits.min
        return np.ascontiguousarray(values.astype(dtype))

    return make
