"""Hosts on one machine: each has its own network, shared memory and small disk.

Everything lives in namespaces that end with the process, so nothing is left to clean up.
It needs Linux, util-linux and iproute2, and nftables to drop packets.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

_INSIDE = "EGOMAS_TESTBED"
ISOLATE = [
    "unshare",
    *([] if os.geteuid() == 0 else ["--map-root-user"]),
    *("--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"),
]


def enter() -> None:
    """Run this script again, in a network of its own that reaches nothing."""
    if not os.getenv(_INSIDE):
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("ROS_", "FAST"))}
        kept |= {_INSIDE: "1", "ROS_DOMAIN_ID": "0", "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
        os.execvpe("unshare", [*ISOLATE, sys.executable, *sys.argv], kept)


class Host:
    """The base, which is this process's own network and the switch."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.disk = name, folder / name
        self.prefix: list[str] = []
        self.disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256m", "disk", self.disk], check=True)

    def run(self, *commands: str) -> None:
        """Run commands on it."""
        for command in commands:
            subprocess.run([*self.prefix, *command.split()], check=True)

    def boot(self) -> None:
        """Give it a loopback, and shared memory through which DDS cannot reach another host."""
        self.run("ip link set lo up", "mount -t tmpfs shm /dev/shm")

    def be_the_switch(self) -> None:
        """Boot as the base."""
        self.boot()
        self.run("ip link add switch type bridge mcast_snooping 0")
        self.run("ip addr add 10.9.0.1/24 dev switch", "ip link set switch up")
        # A bridge is up only while one of its ports is.
        self.run("ip link add spare type veth peer name spare2", "ip link set spare2 up")
        self.run("ip link set spare master switch up")

    def fill_disk(self) -> None:
        """Leave no byte free."""
        with suppress(OSError), (self.disk / "ballast").open("wb", buffering=0) as file:
            os.posix_fallocate(file.fileno(), 0, os.statvfs(self.disk).f_bavail * 4096 - 8192)
            file.seek(0, os.SEEK_END)
            while True:
                file.write(bytes(4096))

    def free_disk(self) -> None:
        """Undo `fill_disk`."""
        (self.disk / "ballast").unlink()


class Robot(Host):
    """A host on the switch, with no address until it is given one."""

    def __init__(self, number: int, folder: Path, base: Host) -> None:
        super().__init__(f"robot{number}", folder)
        self._base, self._address = base, f"10.9.0.{number + 1}/24"
        hold = ["unshare", "--net", "--mount", "sh", "-c", "echo; exec sleep infinity"]
        self._holder = subprocess.Popen(hold, stdout=subprocess.PIPE)
        assert self._holder.stdout and self._holder.stdout.readline()
        self.prefix = ["nsenter", f"--target={self._holder.pid}", "--net", "--mount"]
        self.prefix.append(f"--wd={Path.cwd()}")
        self.boot()
        base.run(f"ip link add {self.name} type veth peer name wifi netns {self._holder.pid}")
        base.run(f"ip link set {self.name} master switch up")
        self.run("ip link set wifi up")

    def get_address(self) -> None:
        """Do what DHCP would."""
        self.run(f"ip addr add {self._address} dev wifi")

    def cut(self) -> None:
        """Take the link down."""
        self._base.run(f"ip link set {self.name} down")

    def reconnect(self) -> None:
        """Undo `cut`."""
        self._base.run(f"ip link set {self.name} up")

    def lose_packets(self) -> None:
        """Drop a fifth of the packets each way, each fragment by itself."""
        self.run("nft add table ip loss")
        for hook, link in (("prerouting", "iifname"), ("postrouting", "oifname")):
            self.run(
                f"nft -- add chain ip loss {hook} {{ type filter hook {hook} priority -450 ; }}",
                f"nft -- add rule ip loss {hook} {link} wifi numgen random mod 5 == 0 counter drop",
            )

    def stop_losing(self) -> int:
        """Undo `lose_packets`, and count those that were dropped."""
        listed = subprocess.check_output([*self.prefix, "nft", "list", "ruleset"], text=True)
        self.run("nft delete table ip loss")
        return sum(int(part.split()[0]) for part in listed.split("counter packets")[1:])


@dataclass(eq=False)
class Service:
    """A process that is started again when it has been stopped, as systemd would."""

    name: str
    host: Host
    command: list[str]
    log: Path
    process: subprocess.Popen[bytes] | None = None
    stopped_by_us: bool = False
    crashes: list[str] = field(default_factory=list)

    def keep_running(self) -> None:
        """Start it unless it runs."""
        if self.process and self.process.poll() is None:
            return
        if self.process and not self.stopped_by_us:
            self.crashes.append(f"{self.host.name}'s {self.name} ended with {self.process.poll()}")
        self.stopped_by_us = False
        with self.log.open("ab") as log:
            command = [*self.host.prefix, sys.executable, "-Xfaulthandler", *self.command]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)

    def signal(self, number: signal.Signals) -> None:
        """Stop it one way or another."""
        if self.process:
            self.stopped_by_us = True
            self.process.send_signal(number)
