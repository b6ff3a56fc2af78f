"""Starts the running command again, under warpsan."""

import os
import shutil
import sys
import sysconfig
from typing import NoReturn


def restart_under_warpsan() -> NoReturn:
    """Raises FileNotFoundError if there is no warpsan program."""
    # A virtual environment need not be on PATH.
    folders = [
        sysconfig.get_path("scripts"),
        sysconfig.get_path("scripts", "posix_user"),
        *os.get_exec_path(),
    ]
    program = shutil.which("warpsan", path=os.pathsep.join(folders))
    if program is None:
        raise FileNotFoundError(
            "the warpsan program is neither beside Python nor on PATH"
        )
    sys.stdout.flush()
    sys.stderr.flush()
    os.execv(program, [program, "--", sys.executable, *sys.orig_argv[1:]])
