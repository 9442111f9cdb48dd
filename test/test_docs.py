"""Every command, setting and interface is in the manual, and its links lead somewhere."""

import dataclasses
import inspect
import re
import runpy
from pathlib import Path

import pytest

from egomas_ros import api
from egomas_ros.console import app

ROOT = Path(__file__).parents[1]
REFERENCE = runpy.run_path(str(ROOT / "docs/reference.py"))


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def unmentioned(names, text):
    assert names
    return sorted(name for name in names if not re.search(rf"(?<!\w){re.escape(name)}\b", text))


@pytest.mark.parametrize("kind", ["commands", "settings"])
def test_every_command_and_setting_is_described_with_its_default(kind):
    sections = dict(part.split("\n", 1) for part in page(kind).split("\n## "))
    for heading, summary, rows in REFERENCE[kind]():
        assert summary, f"{heading} needs a docstring"
        for name, default, meaning in rows:
            assert meaning or name == "`[QUESTION]`", f"{name} of {heading} needs a description"
            listed = sections.get(heading, "").replace("\\|", "|")
            assert f"| {name} | {default} |" in listed, "run python docs/reference.py"


def test_every_ros_interface_and_name_is_documented():
    files = [path for kind in ("msg", "srv", "action") for path in ROOT.glob(f"{kind}/*.{kind}")]
    source = (ROOT / "egomas_ros/nodes/common/names.py").read_text()  # Importing it would need ROS.
    names = re.findall(r'^[A-Z_]+ = "([\w/]+)"', source, re.MULTILINE)
    assert unmentioned([path.stem for path in files], page("api")) == []
    assert unmentioned(names, page("api")) == []


def test_the_python_api_is_documented():
    records = (api.Reply, api.Evidence, api.Gap, api.Pose)
    names = [*api.__all__, *(field.name for kind in records for field in dataclasses.fields(kind))]
    for call in (api.connect, api.open_memory, api.Client.ask, api.Client.frame):
        names += [call.__name__, *set(inspect.signature(call).parameters) - {"self"}]
    assert unmentioned(names, page("api")) == []


def test_the_json_api_is_documented():
    calls = [f"{method} {route.path}" for route in app.api.routes for method in route.methods]
    assert unmentioned(calls, page("console")) == []


def test_links_lead_to_files_and_headings():
    broken = []
    for file in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/**/*.md")]:
        prose = re.sub(
            r"```.*?```|`[^`\n]*`", "", file.read_text(encoding="utf-8"), flags=re.DOTALL
        )
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
            target = file.parent / path if path else file
            text = target.read_text(encoding="utf-8") if anchor and target.is_file() else ""
            headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
            anchors = {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{file.name}: {path}#{anchor}")
    assert broken == []
