"""Check that this Python has the package that a program needs, and run the program.

PPOTUI_MODULES names the program's modules, the main one last, and PPOTUI_MODULE_NAME holds each
one's source. PPOTUI_NEEDS names the package. File descriptor 3 takes the exit report: why this
Python will not do, or where the program was when it ended.
"""

from __future__ import annotations

import faulthandler
import importlib
import os
import signal
import sys
import traceback
import types

EXIT_REPORT = 3
UNSUITABLE = 86  # the exit status that python.go knows


def exit_with(status: int, report: str) -> None:
    os.write(EXIT_REPORT, report.encode(errors="replace"))
    sys.exit(status)


def check_package(title: str) -> None:
    name = title.lower()
    try:
        importlib.import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            exit_with(UNSUITABLE, f"has no {title}; install it with `pip install {name}`")
        cause = f"{type(error).__name__}: {error}"
        exit_with(UNSUITABLE, f"cannot import {title} ({cause}); repair it")


def main() -> None:
    os.set_inheritable(EXIT_REPORT, False)
    faulthandler.enable(EXIT_REPORT, all_threads=False)
    # The signal shows where a program hangs, and then ends it.
    faulthandler.register(signal.SIGUSR1, EXIT_REPORT, all_threads=False, chain=True)
    names = os.environ.pop("PPOTUI_MODULES").split()
    sources = {name: os.environb.pop(f"PPOTUI_MODULE_{name}".encode()) for name in names}
    check_package(os.environ.pop("PPOTUI_NEEDS"))
    try:
        for name, source in sources.items():
            module = types.ModuleType(name)
            sys.modules[name] = module
            exec(compile(source, f"<ppotui {name}>", "exec"), vars(module))
    except Exception:
        exit_with(1, traceback.format_exc())


main()
