"""The ppotui command, which the wheel installs beside this package."""

from __future__ import annotations

import contextlib
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import warnings

NAME = "ppotui"
# The command's exit status when its input is at fault.
USAGE_ERROR = 2
# These come among whatever the environment prints. An error is last, and may have many lines.
WARNING = re.compile(r"^ppotui: warning: (.*)", re.MULTILINE)
ERROR = re.compile(r"^ppotui: (?!warning: )(.*)", re.MULTILINE | re.DOTALL)


def find() -> str:
    """Return the path of the wheel's command, or else of the one on the PATH."""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files(NAME) or []:
            path = str(file.locate())
            if file.name == NAME and os.path.isfile(path):
                return os.path.realpath(path)
    on_path = shutil.which(NAME)
    if on_path is None:
        raise FileNotFoundError("the ppotui command is missing; install the wheel again")
    return on_path


def environment() -> dict[str, str]:
    """Return the variables with which the command takes this Python by default."""
    return {**os.environ, "PPOTUI_PYTHON": os.environ.get("PPOTUI_PYTHON") or sys.executable}


def run(arguments: list[str], variables: dict[str, str]) -> None:
    """Run the command, and turn its warnings and its error into Python's."""
    done = subprocess.run(
        [find(), *arguments],
        env={**environment(), **variables},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    for warning in WARNING.findall(done.stderr):
        warnings.warn(warning, stacklevel=4)  # load's caller
    if done.returncode == 0:
        return
    error = ERROR.search(done.stderr)
    message = error[1] if error else f"ppotui ended with status {done.returncode}\n{done.stderr}"
    error_class = ValueError if done.returncode == USAGE_ERROR else RuntimeError
    raise error_class(message.rstrip())
