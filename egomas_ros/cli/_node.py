"""`egomas-node NAME [--ros-args ...]`: what `ros2 run` reaches in a pip install."""

import importlib
import sys

from egomas_ros.bringup.process import Process
from egomas_ros.bringup.supervisor import require_ros
from egomas_ros.errors import UnavailableError
from egomas_ros.text.terminal import remark

NODES = ("camera", "captioner", "console", "memory", "qa", "replay")


def main() -> None:
    """Run one node in this process."""
    if len(sys.argv) < 2 or sys.argv[1] not in NODES:
        remark(f"usage: egomas-node {{{','.join(NODES)}}} [--ros-args ...]")
        sys.exit(2)
    try:
        require_ros()
    except UnavailableError as error:
        sys.exit(f"egomas: {error}")
    name = sys.argv.pop(1)
    importlib.import_module(Process(name, name).module).main()
