"""What the benchmarks share: the binary, scratch space, and a pseudo-terminal."""

import contextlib
import fcntl
import json
import os
import pty
import select
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NotRequired, TypedDict

import pyte

BINARY = str(Path(__file__).resolve().parent.parent / "ppotui")


class Report(TypedDict):
    """The last line of `--ui json`, or what `ctl status` prints."""

    state: str
    step: int
    metrics: dict[str, float]
    pid: NotRequired[int]


@contextlib.contextmanager
def scratch() -> Iterator[None]:
    """Work in a directory that is then removed, and list its runs nowhere else."""
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        os.environ |= {"XDG_STATE_HOME": directory, "LC_ALL": "C.UTF-8", "TERM": "xterm-256color"}
        yield


def ppotui(words: str) -> str:
    return subprocess.run(
        [BINARY, *words.split()], check=True, capture_output=True, text=True
    ).stdout


def last_report(words: str) -> Report:
    report: Report = json.loads(ppotui(words).splitlines()[-1])
    return report


def summarize(rounds: list[dict[str, float]]) -> None:
    """Print the median and the range of each figure."""
    for name in rounds[0]:
        values = [figures[name] for figures in rounds]
        middle, low, high = statistics.median(values), min(values), max(values)
        print(f"{name:30}{middle:12,.2f}  ({low:,.2f} to {high:,.2f})")


def mebibytes(pid: int, field: str) -> float:
    """Return a figure of memory from /proc, such as VmRSS or its peak, VmHWM."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def processor_ticks(pid: int) -> int:
    """Return the user and system time that a process has used."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


class Terminal:
    """ppotui on a 120x40 terminal that answers none of its queries."""

    def __init__(self, words: str) -> None:
        self.screen = pyte.Screen(120, 40)
        self.stream = pyte.ByteStream(self.screen)
        self.fd, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [BINARY, *words.split()], stdin=child, stdout=child, stderr=child
        )
        os.close(child)

    def read(self, timeout: float) -> bytes:
        return os.read(self.fd, 1 << 16) if select.select([self.fd], [], [], timeout)[0] else b""

    def wait_for(self, text: str, since: float | None = None) -> float:
        """Return the seconds from the start, or from since, to the bytes that show text."""
        arrived = deadline = time.perf_counter()
        while not any(text in line for line in self.screen.display):
            data = self.read(1)
            arrived = time.perf_counter()
            if arrived > deadline + 120:
                raise TimeoutError(f"{text!r} never came:\n" + "\n".join(self.screen.display))
            self.stream.feed(data)
        return arrived - (since or self.started)

    def press(self, keys: str, until: str) -> float:
        """Return the seconds that keys take to put some text on the screen."""
        while data := self.read(0):
            self.stream.feed(data)
        pressed = time.perf_counter()
        os.write(self.fd, keys.encode())
        return self.wait_for(until, pressed)

    def traffic(self, seconds: float) -> float:
        """Return the bytes a second that arrive."""
        data, end = b"", time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            data += self.read(left)
        self.stream.feed(data)
        return len(data) / seconds

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.fd)
