"""A command's peak memory. It is sampled, since the kernel's own figure for a child starts at its parent's."""

import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil

_SAMPLE_EVERY_S = 0.05


def peak_mb(command: Sequence[str], kill_when: Callable[[], bool] = lambda: False) -> float:
    """Run a command until it succeeds or is to be killed, and return the most that it and its children held."""
    peak_bytes = 0
    with subprocess.Popen(command) as child:
        process = psutil.Process(child.pid)
        while child.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = (process, *process.children(recursive=True))
                peak_bytes = max(peak_bytes, sum(each.memory_info().rss for each in family))
            if kill_when():
                child.kill()
                return peak_bytes / 1e6
            time.sleep(_SAMPLE_EVERY_S)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return peak_bytes / 1e6
