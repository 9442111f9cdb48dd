"""The console as one of a team's processes, with the same parameters and diagnostics."""

from contextlib import ExitStack

from egomas_ros.console.server import serving
from egomas_ros.console.source import Source
from egomas_ros.errors import UnavailableError
from egomas_ros.nodes.client.asking import TeamLink
from egomas_ros.nodes.common.diagnostics import ERROR, OK, Health
from egomas_ros.nodes.common.node import Every, Setup, TeamNode, read_setup
from egomas_ros.nodes.common.spin import run

_FIND_TEAM = 10.0  # Seconds.


class ConsoleNode(TeamNode):
    """A port that is taken must not stop a team, so it keeps trying."""

    role = "console"

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._opened = ExitStack()
        link = TeamLink(self, setup.team, _FIND_TEAM)
        self._opened.callback(link.close)
        self._source = Source(setup.team.memory_file, setup.team, link, self.now)
        self._url, self._problem, self._retry = "", "", Every(5.0)

    def tick(self) -> None:
        """Start serving, if that has not happened."""
        if self._url or not self._retry.due():
            return
        try:
            self._url = self._opened.enter_context(serving(self._source))
        except UnavailableError as error:
            if not self._problem:
                self.get_logger().warning(str(error))
            self._problem = str(error)
        else:
            self.get_logger().info(f"The console is at {self._url}")

    def health(self) -> Health:
        """Report the address."""
        if self._url:
            return Health(OK, "serving", {"url": self._url})
        return Health(ERROR, self._problem)

    def close(self) -> None:
        """Stop serving."""
        self._opened.close()


def main() -> None:
    """Run the console node."""
    run("console", lambda: [ConsoleNode(read_setup("console", memory="", console_port=""))])


if __name__ == "__main__":
    main()
