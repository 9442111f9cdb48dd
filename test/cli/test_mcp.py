"""`egomas mcp`, through the SDK's own client."""

import asyncio
import base64
import os
import subprocess
import sys

import yaml
from mcp import Client, StdioServerParameters
from support.console_site import AFTERNOON, AREAS, NO_MODELS, jpeg, make_site


def test_an_agent_asks_searches_and_looks_and_nothing_is_written(tmp_path):
    memory, team = make_site(tmp_path / "site" / "m.db"), tmp_path / "team.yaml"
    loft = {"name": "loft", "corners": [[50, 0], [60, 8]]}
    team.write_text(yaml.safe_dump({"models": NO_MODELS, "areas": [*AREAS, loft]}))
    command = ["-m", "egomas_ros", "mcp", "--memory", str(memory), "--team", str(team)]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))

    def files():
        kept = (file for file in memory.parent.rglob("*") if file.is_file())
        return {f: f.read_bytes() for f in kept if not f.name.endswith(("-shm", "-wal", ".lock"))}

    async def use():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["ask", "search", "coverage", "frame"]
            assert all(tool.annotations.read_only_hint for tool in tools)

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                assert not result.is_error, result.content
                return result.structured_content or result.content[0]

            reply = await call("ask", question="Where is the ladder?")
            assert (reply["value"], reply["id"]) == ("dock", "")
            reply = await call("ask", question="Who saw a ladder?", agents=["Bo"])
            assert reply["value"] == ["Bo"]
            assert (await call("ask", question="Who saw a zebra?"))["status"] == "not_observed"

            (found,) = (await call("search", query="ladder", agents=["bo"], top=1))["evidence"]
            assert found["id"] == "b1"
            picture = await call("frame", id="b1")
            assert (picture.mime_type, base64.b64decode(picture.data)) == ("image/jpeg", jpeg(64))

            covered = await call("coverage", **AFTERNOON)
            assert covered["visits"][0] | {"first": "", "last": ""} == (
                {"agent": "Ada", "place": "yard", "observations": 9, "first": "", "last": ""}
            )
            assert covered["places_not_visited"] == ["loft"]
            assert "it was paused" in [gap["reason"] for gap in covered["gaps"]]

            for name, arguments, cause in [
                ("ask", {"question": " "}, "is empty"),
                ("ask", {"question": "?" * 3000}, "2000"),
                ("ask", {"question": "Who?", "agents": ["Zed"]}, "the team is Ada"),
                ("ask", {"question": "Who?", "agent": "Bo"}, "no 'agent'; it takes question"),
                ("coverage", {"since": "soon"}, "since"),
                ("frame", {"id": "../nothing"}, "no record"),
                ("frame", {"id": "long"}, "no frame was kept"),
            ]:
                result = await client.call_tool(name, arguments)
                assert result.is_error and cause in result.content[0].text

    before = files()
    asyncio.run(use())
    assert files() == before


def test_it_can_be_stopped_while_its_input_is_open(tmp_path):
    command = ["-m", "egomas_ros", "mcp", "--memory", make_site(tmp_path / "m.db")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, *command], **pipes) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert b'"id":1' in server.stdout.readline()
        server.terminate()
        assert server.wait(30) == 0
