"""Print what each offline W&B log under a run directory holds, oldest first, as JSON."""

import json
import math
import sys
from pathlib import Path
from typing import Any

from wandb.proto.wandb_internal_pb2 import Record
from wandb.sdk.internal.datastore import DataStore


def values(items: list[Any]) -> dict[str, Any]:
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def read(path: Path) -> dict[str, Any]:
    log: dict[str, Any] = {"config": {}, "rows": [], "axes": {}, "exit": -1}
    store = DataStore()
    store.open_for_scan(str(path))
    while (data := store.scan_data()) is not None:
        record = Record.FromString(data)
        match record.WhichOneof("record_type"):
            case "run":
                run = record.run
                log.update(id=run.run_id, project=run.project, entity=run.entity)
                log.update(name=run.display_name, group=run.run_group)
            case "config":
                log["config"].update(values(record.config.update))
            case "metric":
                log["axes"][record.metric.glob_name] = record.metric.step_metric
            case "exit":
                log["exit"] = record.exit.exit_code
            case "history":
                row = values(record.history.item)
                video = row.get("eval/video.path")
                numbers = {
                    k: x for k, x in row.items() if isinstance(x, int | float) and not math.isnan(x)
                }
                log["rows"].append(
                    {
                        "numbers": numbers,
                        "histograms": [
                            k.removesuffix("._type") for k, x in row.items() if x == "histogram"
                        ],
                        "video": video and str(path.parent / "files" / video),
                    }
                )
    return log


for path in sorted(Path(sys.argv[1]).glob("wandb/offline-run-*/*.wandb")):
    print(json.dumps(read(path)))
