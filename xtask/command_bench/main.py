"""Times the gpuimg command as a whole process, beside OpenCV and ffmpeg. docs/benchmarks.md has the method."""

import argparse
import filecmp
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from opencv_peer import CORES, FRAME_LINE

WIDTH, HEIGHT = 3840, 2160
PHOTOS = ["astronaut.png", "coffee.png", "chelsea.png", "rocket.jpg"]
OPENCV = [sys.executable, str(Path(__file__).with_name("opencv_peer.py"))]
FFMPEG = ["ffmpeg", "-v", "error", "-nostdin"]
CONTEXT = """
#include <cuda.h>
int main() { CUcontext context; return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0); }
"""

Command = list[str | Path]
Check = Callable[[Path, Path], None]


def mosaic(photos: Path, index: int) -> np.ndarray:
    """The top 300 rows of the photos, repeated, and shifted so that no two pictures are equal."""
    strip = np.hstack([cv2.imread(str(photos / name))[:300] for name in PHOTOS])
    return np.tile(np.roll(strip, 7 * index, axis=1), (8, 2, 1))[:HEIGHT, :WIDTH]


def seconds(processes: list[Command], out: Path) -> float:
    """From the start of the processes to the end of the last, which write to the new folder `out`."""
    out.mkdir()
    start = time.perf_counter()
    running = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for command in processes]
    for process in running:
        _, errors = process.communicate()
        if process.returncode:
            sys.exit(f"{process.args} failed: {errors}")
    return time.perf_counter() - start


def compare(job: str, codes: dict[str, list[Command]], work: Path, args: argparse.Namespace, runs: int, check: Check) -> None:
    """Takes turns among the codes, after a first run each. A peer that is slow runs only that once."""
    os.sync()
    first = {code: seconds(processes, work / code) for code, processes in codes.items()}
    if "opencv" in codes:
        check(work / "gpuimg", work / "opencv")
    times: dict[str, list[float]] = {code: [] for code in codes if code == "gpuimg" or first[code] <= args.slow}
    # Outputs do not pile up, or the disk's catching up would slow the later runs.
    for code in codes:
        shutil.rmtree(work / code)
    for _ in range(runs):
        for code, taken in times.items():
            taken.append(seconds(codes[code], work / code))
            shutil.rmtree(work / code)
    for code in codes:
        taken = times.get(code, [first[code]])
        print(f"{job},{code},{statistics.median(taken):.3f},{min(taken):.3f},{max(taken):.3f},{len(taken)}", flush=True)


def looks_alike(ours: Path, theirs: Path) -> None:
    for path in sorted(theirs.iterdir())[::40]:
        assert cv2.PSNR(cv2.imread(str(ours / path.name)), cv2.imread(str(path))) > 35, f"{path.name} differs"


def is_equal(ours: Path, theirs: Path) -> None:
    for path in theirs.iterdir():
        assert filecmp.cmp(ours / path.name, path, shallow=False), f"{path.name} differs"


def folder(args: argparse.Namespace, work: Path) -> None:
    count, source = 200, work / "in"
    source.mkdir()

    def write(index: int) -> None:
        cv2.imwrite(str(source / f"{index:03}.jpg"), mosaic(args.photos, index), [cv2.IMWRITE_JPEG_QUALITY, 90])

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(write, range(count)))
    share = -(-count // CORES)
    filters = ["-vf", "median=radius=7,scale=1920:1080:flags=lanczos", "-q:v", "2"]
    codes: dict[str, list[Command]] = {
        "gpuimg": [[args.command, "run", source, work / "gpuimg", "median:15", "resize:1920x1080"]],
        "opencv": [[*OPENCV, "folder", source, work / "opencv"]],
        # A process to a core, since its JPEG decoder has no threads.
        "ffmpeg": [
            [*FFMPEG, "-filter_threads", "1", "-start_number", str(first), "-i", source / "%03d.jpg", *filters]
            + ["-frames:v", str(share), "-start_number", str(first), work / "ffmpeg" / "%03d.jpg"]
            for first in range(0, count, share)
        ],
    }
    compare("folder", {code: codes[code] for code in ["gpuimg", *args.peers]}, work, args, args.runs, looks_alike)


def video(args: argparse.Namespace, work: Path) -> None:
    source = work / "in.y4m"
    frames = [cv2.cvtColor(mosaic(args.photos, index), cv2.COLOR_BGR2YUV_I420) for index in range(10)]
    with source.open("wb") as file:
        file.write(f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 Ip A1:1 C420jpeg\n".encode())
        for index in range(300):
            file.writelines([FRAME_LINE, frames[index % len(frames)].data])
    codes: dict[str, list[Command]] = {
        "gpuimg": [[args.command, "run", source, work / "gpuimg/out.y4m", "median:5"]],
        "opencv": [[*OPENCV, "video", source, work / "opencv/out.y4m"]],
        "ffmpeg": [[*FFMPEG, "-i", source, "-vf", "median=radius=2", work / "ffmpeg/out.y4m"]],
    }
    compare("video", {code: codes[code] for code in ["gpuimg", *args.peers]}, work, args, args.runs, is_equal)


def small(args: argparse.Namespace, work: Path) -> None:
    (work / "bare.c").write_text(CONTEXT)
    subprocess.run(["nvcc", work / "bare.c", "-lcuda", "-cudart", "none", "-o", work / "bare"], check=True)
    codes: dict[str, list[Command]] = {
        "gpuimg": [[args.command, "run", args.photos / "chelsea.png", work / "gpuimg/out.png", "median:5"]],
        "context": [[work / "bare"]],
    }
    compare("small", codes, work, args, 2 * args.runs + 1, is_equal)


JOBS: dict[str, Callable[[argparse.Namespace, Path], None]] = {"folder": folder, "video": video, "small": small}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=Path, help="a release build of gpuimg")
    parser.add_argument("photos", type=Path, help=f"a folder with {', '.join(PHOTOS)}")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--peers", nargs="*", choices=["opencv", "ffmpeg"], default=["opencv", "ffmpeg"])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--slow", type=float, default=6, help="a peer that takes more seconds than this is timed once")
    arguments = parser.parse_args()
    print("job,code,median_s,least_s,most_s,runs")
    for name in arguments.jobs:
        with tempfile.TemporaryDirectory() as scratch:
            JOBS[name](arguments, Path(scratch))
