"""A real disk that a test can fill: a tmpfs, in a mount namespace that ends with the test."""

import functools
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

_INSIDE = "EGOMAS_TEST_MOUNTS"
_UNSHARE = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]


def with_mounts(test):
    """Run a test in a process of its own, where `SmallDisk` works."""

    @functools.wraps(test)
    def wrapped(**fixtures):
        if os.getenv(_INSIDE):
            return test(**fixtures)
        probe = [*_UNSHARE, "mount", "-t", "tmpfs", "probe", "/mnt"]
        if not shutil.which("unshare") or subprocess.call(probe):
            pytest.skip("this user may not mount a small disk")
        name = os.environ["PYTEST_CURRENT_TEST"].rpartition(" ")[0]
        command = [*_UNSHARE, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", name]
        root, inside = Path(__file__).parents[2], {**os.environ, _INSIDE: "1"}
        ran = subprocess.run(command, cwd=root, env=inside, capture_output=True, text=True)
        assert "1 passed" in ran.stdout, ran.stdout + ran.stderr
        return None

    return wrapped


class SmallDisk:
    def __init__(self, folder, megabytes):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        size = f"size={megabytes}m"
        subprocess.run(["mount", "-t", "tmpfs", "-o", size, "disk", folder], check=True)

    def free(self):
        return shutil.disk_usage(self.folder).free

    def fill(self, leaving=0):
        """Take all that is free, as another program would."""
        with suppress(OSError), (self.folder / "ballast").open("ab", buffering=0) as file:
            file.write(bytes(max(self.free() - leaving, 0)))

    def empty(self):
        (self.folder / "ballast").unlink()
