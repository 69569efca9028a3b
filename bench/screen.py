"""Measure the screen: key latency, traffic, attaching, memory, and a frozen viewer."""

import signal
import statistics
import time

from harness import Terminal, last_report, mebibytes, ppotui, scratch

HOPPER = "--env Hopper-v5 --run-dir run"


def latency() -> None:
    """Press keys in the middle of updates that take seconds and keep every core busy."""
    terminal = Terminal(HOPPER + " --num-steps 65536 --num-minibatches 512 --total-timesteps 1B")
    terminal.wait_for("training")
    keys = [
        (" ", "pausing"),
        (" ", "continuing"),
        ("h", "Edit hyper"),
        ("\x1b", "Health"),
        ("c", "saving a"),
        ("?", "Keys"),
        ("x", "q quit"),
    ]
    seconds = []
    for _ in range(10):
        for key, text in keys:
            seconds.append(terminal.press(key, text))
            terminal.traffic(0.05)
    median, worst = 1000 * statistics.median(seconds), 1000 * max(seconds)
    print(f"a key's answer: median {median:.0f} ms, worst {worst:.0f} ms of {len(seconds)}")
    terminal.close()
    ppotui("ctl run stop")


def traffic() -> None:
    """Watch each page for the first seconds of a run, when the most changes."""
    for key, page in enumerate(["Overview", "Metrics", "Policy", "Checkpoints", "Journal"], 1):
        terminal = Terminal(f"--env Hopper-v5 --run-dir {page}")
        terminal.wait_for("training")
        terminal.press(str(key), "ppotui")
        print(f"traffic, {page}: {terminal.traffic(10) / 1000:.1f} KB/s", end="")
        terminal.press(" ", "paused")
        terminal.traffic(1)
        print(f", and paused {terminal.traffic(2) / 1000:.1f}")
        terminal.close()
        ppotui(f"ctl {page} stop")


def attach() -> None:
    """Attach to 100,000 updates, every one of them logged."""
    tiny = "--num-envs 1 --num-steps 16 --num-minibatches 1 --update-epochs 1 --log-interval 1"
    holder = Terminal(f"{HOPPER} {tiny} --total-timesteps 1.6M")
    holder.wait_for("✓ finished")
    for state in ("live", "finished"):
        terminal = Terminal("attach run")
        print(f"attaching to 100,000 updates, {state}: {terminal.wait_for('Return'):.2f} s")
        terminal.close()
        if state == "live":
            holder.close()
            ppotui("ctl run stop")


def memory() -> None:
    """Follow a run of over ten times the default length."""
    terminal = Terminal(HOPPER + " --total-timesteps 30M")
    terminal.wait_for("training")
    for millions in (3, 10, 20, 30):
        status = last_report("ctl run status")
        while status["step"] < millions * 1e6:
            terminal.traffic(1)
            status = last_report("ctl run status")
        trainer = mebibytes(status["pid"], "VmRSS")
        screen = mebibytes(terminal.process.pid, "VmRSS")
        print(f"memory at {millions}M steps: trainer {trainer:.0f} MiB, screen {screen:.0f} MiB")
    terminal.close()
    ppotui("ctl run stop")


def frozen() -> None:
    """Compare the rate under a viewer that is frozen with that under none."""

    def rate() -> float:
        start = time.perf_counter()
        before = last_report("ctl run status")["step"]
        time.sleep(4)
        after = last_report("ctl run status")["step"]
        return (after - before) / (time.perf_counter() - start)

    ppotui(HOPPER + " --total-timesteps 1B --log-interval 1 --detach")
    ratios = []
    for _ in range(5):
        alone = rate()
        terminal = Terminal("attach run")
        terminal.wait_for("training")
        terminal.process.send_signal(signal.SIGSTOP)
        ratios.append(rate() / alone)
        terminal.close()
    print(f"rate with a frozen viewer, over that with none: {statistics.median(ratios):.2f}")
    ppotui("ctl run stop")


if __name__ == "__main__":
    for measure in (latency, traffic, attach, memory, frozen):
        with scratch():
            measure()
