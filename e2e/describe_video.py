"""Print what Pillow makes of a GIF, or ffmpeg of a GIF or an MP4, as JSON.

Usage: python describe_video.py pillow|ffmpeg FILE
"""

import json
import subprocess
import sys

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageSequence

Frames = NDArray[np.uint8]  # frame, row, column, channel


def with_pillow(path: str) -> tuple[Frames, float]:
    frames = []
    seconds = 0.0
    with Image.open(path) as gif:
        for frame in ImageSequence.Iterator(gif):
            frames.append(np.asarray(frame.convert("RGB")))
            seconds += frame.info["duration"] / 1000
    return np.stack(frames), seconds


def with_ffmpeg(path: str) -> tuple[Frames, float]:
    def run(program: str, options: str) -> bytes:
        return subprocess.check_output([program, "-v", "error", "-i", path, *options.split()])

    stream = json.loads(run("ffprobe", "-show_streams -of json"))["streams"][0]
    raw = run("ffmpeg", "-xerror -fps_mode passthrough -f rawvideo -pix_fmt rgb24 -")
    frames = np.frombuffer(raw, np.uint8).reshape(-1, stream["height"], stream["width"], 3)
    return frames, float(stream["duration"])


def main() -> None:
    decoder, path = sys.argv[1:]
    frames, seconds = {"pillow": with_pillow, "ffmpeg": with_ffmpeg}[decoder](path)
    first, last = frames[0].astype(int), frames[-1].astype(int)
    description = {
        "frames": len(frames),
        "height": frames.shape[1],
        "width": frames.shape[2],
        "seconds": seconds,
        "corner": last[0, 0].tolist(),
        "moved": int((np.abs(last - first).max(axis=2) > 64).sum()),
    }
    print(json.dumps(description))


if __name__ == "__main__":
    main()
