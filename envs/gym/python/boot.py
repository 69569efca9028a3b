"""Check that this Python has the package that a program needs, and run the program.

PPOTUI_MODULES holds the program's modules as JSON, the main one last. PPOTUI_NEEDS names the
package, unless that is Gymnasium. File descriptor 3 takes the last words: why this Python
will not do, or where the program was when it ended.
"""

from __future__ import annotations

import faulthandler
import importlib
import json
import os
import signal
import sys
import traceback
import types

LAST_WORDS = 3
UNFIT = 86  # the exit status that python.go knows


def leave(status: int, words: str) -> None:
    os.write(LAST_WORDS, words.encode(errors="replace"))
    sys.exit(status)


def check_package(title: str) -> None:
    name = title.lower()
    try:
        importlib.import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            leave(UNFIT, f"has no {title}; install it with `pip install {name}`")
        leave(UNFIT, f"cannot import {title} ({type(error).__name__}: {error}); repair it")


def main() -> None:
    os.set_inheritable(LAST_WORDS, False)
    faulthandler.enable(LAST_WORDS, all_threads=False)
    # The signal shows where a program hangs, and then ends it.
    faulthandler.register(signal.SIGUSR1, LAST_WORDS, all_threads=False, chain=True)
    modules = json.loads(os.environ.pop("PPOTUI_MODULES"))
    check_package(os.environ.pop("PPOTUI_NEEDS", "Gymnasium"))
    try:
        for source in modules:
            name = source["name"]
            module = sys.modules[name] = types.ModuleType(name)
            exec(compile(source["text"], f"<ppotui {name}>", "exec"), vars(module))
    except Exception:
        leave(1, traceback.format_exc())


main()
