"""What the benchmarks share: running the binary, summarising figures, and a pseudo-terminal."""

import contextlib
import fcntl
import json
import os
import pty
import re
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

ROOT = Path(__file__).resolve().parent.parent
BINARY = str(ROOT / "ppotui")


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
    """Run ppotui with some arguments, separated by spaces, and return its output."""
    command = [BINARY, *words.split()]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def build_go_tests(package: str, directory: str) -> Path:
    """Compile a package's tests and benchmarks into a directory, and return the program."""
    program = Path(directory, "package.test")
    subprocess.run(["go", "test", "-c", "-o", program, package], cwd=ROOT, check=True)
    return program


def go_benchmark(program: Path, name: str, benchtime: str, unit: str) -> float:
    """Run one benchmark of a compiled package, and return its figure in some unit."""
    command = [str(program), "-test.run=^$", f"-test.bench={name}", f"-test.benchtime={benchtime}"]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return float(re.findall(rf"([\d.]+) {unit}", output)[0])


def use_one_core() -> None:
    """Bind this process, and the children that it starts later, to one core."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def last_report(words: str) -> Report:
    """Run ppotui, and return the JSON object on the last line of its output."""
    report: Report = json.loads(ppotui(words).splitlines()[-1])
    return report


def summarize(rounds: list[dict[str, float]]) -> None:
    """Print the median and the range of each figure."""
    for name in rounds[0]:
        values = [figures[name] for figures in rounds]
        middle, low, high = statistics.median(values), min(values), max(values)
        print(f"{name:30}{middle:12,.2f}  ({low:,.2f} to {high:,.2f})")


def mean_and_deviation(values: list[float]) -> str:
    """Format the mean ± the standard deviation, with fewer decimals for larger means."""
    mean = statistics.mean(values)
    if abs(mean) >= 100:
        places = 0
    elif abs(mean) >= 2:
        places = 1
    else:
        places = 2
    return f"{mean:,.{places}f} ± {statistics.stdev(values):,.{places}f}"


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
        """Return what ppotui has written, or nothing if the timeout passes first."""
        readable, _, _ = select.select([self.fd], [], [], timeout)
        return os.read(self.fd, 1 << 16) if readable else b""

    def wait_for(self, text: str, since: float | None = None) -> float:
        """Return the seconds from the start, or from since, to the bytes that show text."""
        arrived = time.perf_counter()
        deadline = arrived + 120
        while not any(text in line for line in self.screen.display):
            data = self.read(1)
            arrived = time.perf_counter()
            if arrived > deadline:
                raise TimeoutError(f"{text!r} never came:\n" + "\n".join(self.screen.display))
            self.stream.feed(data)
        return arrived - (since or self.started)

    def press(self, keys: str, until: str) -> float:
        """Return the seconds that keys take to put some text on the screen."""
        for data in iter(lambda: self.read(0), b""):
            self.stream.feed(data)
        pressed = time.perf_counter()
        os.write(self.fd, keys.encode())
        return self.wait_for(until, pressed)

    def traffic(self, seconds: float) -> float:
        """Return the bytes a second that arrive."""
        data = b""
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            data += self.read(max(0, end - time.perf_counter()))
        self.stream.feed(data)
        return len(data) / seconds

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.fd)
