"""Pass a run to wandb. Its directory is the argument, and messages.go writes the input."""

from __future__ import annotations

import contextlib
import json
import math
import os
import subprocess
import sys
import traceback
from typing import Any

import wandb

STEP = "global_step"
REPORT = "ppotui-report "  # the prefix that script.go knows


class PopenInGroup(subprocess.Popen):
    """Keeps wandb's service in this process group, which ends with ppotui however that ends."""

    def __init__(self, *args: Any, **options: Any) -> None:  # noqa: ANN401
        options["start_new_session"] = False
        super().__init__(*args, **options)


def report(**fields: str) -> None:
    # One write, on a line of its own, since wandb prints to the same pipe.
    os.write(1, f"\n{REPORT}{json.dumps(fields)}\n".encode())


def start(run_dir: str, identity: dict[str, str]) -> wandb.Run:
    defaults = {
        "WANDB_PROJECT": "ppotui",
        "WANDB_NAME": identity["name"],
        "WANDB_RUN_GROUP": identity["group"],
        "WANDB_DIR": run_dir,
        # These would describe this program, and not the trainer.
        "WANDB_CONSOLE": "off",
        "WANDB__DISABLE_STATS": "true",
        "WANDB__DISABLE_META": "true",
        "WANDB__DISABLE_MACHINE_INFO": "true",
    }
    for name, value in defaults.items():
        os.environ[name] = os.environ.get(name) or value
    # The mode may come from wandb's settings files. identity.go says why it matters.
    offline = wandb.setup().settings.mode in ("offline", "dryrun")
    continued = None if offline else identity.get("online_id")
    run = wandb.init(
        id=continued or identity["new_id"],
        resume="allow" if continued else None,
        project=identity.get("project"),
        entity=identity.get("entity"),
    )
    # wandb's own step may only rise, but evaluations come late and rollbacks go back.
    run.define_metric(STEP)
    run.define_metric("*", step_metric=STEP)
    if run.disabled:
        report(error="wandb is disabled; run `wandb enabled`, or unset WANDB_MODE")
        sys.exit(1)
    if run.offline:
        report(id=run.id, offline=os.path.dirname(run.dir))
    else:
        report(id=run.id, url=run.url)
    return run


def histogram(buckets: dict[str, Any]) -> wandb.Histogram:
    counts, low, high = buckets["counts"], buckets["min"], buckets["max"]
    edges = [low + (high - low) * i / len(counts) for i in range(len(counts) + 1)]
    return wandb.Histogram(np_histogram=(counts, edges))


def log(run: wandb.Run, run_dir: str, row: dict[str, Any]) -> None:
    values = {tag: math.nan if x is None else x for tag, x in row.get("metrics", {}).items()}
    for buckets in row.get("histograms", []):
        values[buckets["tag"]] = histogram(buckets)
    values[STEP] = row["step"]
    if "video" not in row:
        run.log(values)
        return
    with contextlib.suppress(FileNotFoundError):  # A rollback has taken it away.
        video = wandb.Video(os.path.join(run_dir, row["video"]), format="gif")
        run.log({**values, "eval/video": video})


def track(run_dir: str) -> None:
    messages = map(json.loads, sys.stdin.buffer)
    run = start(run_dir, next(messages)["identity"])
    for message in messages:
        if "config" in message:
            config = {name.replace("-", "_"): value for name, value in message["config"].items()}
            run.config.update(config, allow_val_change=True)
        elif "row" in message:
            log(run, run_dir, message["row"])
        else:
            run.finish(exit_code=message["exit_code"])


def main() -> None:
    subprocess.Popen = PopenInGroup  # type: ignore[misc]
    try:
        track(sys.argv[1])
    except Exception as error:
        traceback.print_exc()
        kind = "" if isinstance(error, wandb.Error) else f"{type(error).__name__}: "
        report(error=f"{kind}{error}".strip().partition("\n")[0][:300])
        sys.exit(1)


main()
