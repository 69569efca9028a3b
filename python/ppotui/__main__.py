"""python -m ppotui, which becomes the ppotui command."""

import os
import signal
import sys

from ppotui import _command

if __name__ == "__main__":
    try:
        program = _command.find()
    except FileNotFoundError as error:
        sys.exit(f"ppotui: {error}")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that.
    os.execve(program, [program, *sys.argv[1:]], _command.environment())
