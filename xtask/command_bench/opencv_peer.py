"""The timed jobs in OpenCV, a file or a frame to a core: `opencv_peer.py folder|video IN OUT`."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

CORES = len(os.sched_getaffinity(0))
FRAME_LINE = b"FRAME\n"


def folder(source: Path, target: Path) -> None:
    def process(path: Path) -> None:
        # INTER_AREA is its fastest antialiased filter here.
        small = cv2.resize(cv2.medianBlur(cv2.imread(str(path)), 15), (1920, 1080), interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(target / path.name), small)

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(process, source.iterdir()))


def video(source: Path, target: Path) -> None:
    """8-bit 4:2:0 Y4M. Each thread reads and writes its own frames in place, through buffers that it reuses."""
    with source.open("rb") as reader, target.open("wb", buffering=0) as writer:
        header = reader.readline()
        writer.write(header)
        width, height = (int(tag[1:]) for tag in header.split()[1:3])
        record = len(FRAME_LINE) + width * height * 3 // 2

        def planes(frame: np.ndarray) -> list[np.ndarray]:
            luma, chroma = np.split(frame[len(FRAME_LINE) :], [width * height])
            return [luma.reshape(height, width), *chroma.reshape(2, height // 2, width // 2)]

        def process(first: int) -> None:
            frame, result = np.empty((2, record), np.uint8)
            result[: len(FRAME_LINE)] = list(FRAME_LINE)
            for offset in range(len(header) + first * record, source.stat().st_size, CORES * record):
                os.preadv(reader.fileno(), [frame], offset)
                for plane, filtered in zip(planes(frame), planes(result)):
                    cv2.medianBlur(plane, 5, filtered)
                os.pwrite(writer.fileno(), result, offset)

        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(process, range(CORES)))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    {"folder": folder, "video": video}[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
