"""Writes commands.md and settings.md from the code: python docs/reference.py"""

import json
import typing
from collections.abc import Iterator
from pathlib import Path

import typer.main
from pydantic import BaseModel

from egomas_ros.cli.main import build_app
from egomas_ros.settings.models import ModelSettings
from egomas_ros.settings.team import Team

_NOTE = "<!-- Written by docs/reference.py, from the code. -->"

COMMANDS = f"""\
# Commands

{_NOTE}

Results go to standard output, and progress and logs to standard error. The exit code is 2 for bad
input, and 1 for something out of reach. `egomas COMMAND --help` gives the same text.
"""

SETTINGS = f"""\
# Settings

{_NOTE}

These are the keys of [the team file](team.md). All are optional but those marked required. A
`profile` changes the defaults under `captioner` and `models`; those shown are for `cpu`.
"""

VARIABLES = {
    "EGOMAS_CONSOLE_TOKEN": "The [console](console.md)'s token.",
    "HF_ASSETS_CACHE": "Where the [planner](models.md#the-planner)'s 8-bit weights are kept. "
    "Default: `~/.cache/huggingface/assets`.",
    "HF_HUB_CACHE": "Where downloaded models are kept. Default: `~/.cache/huggingface/hub`.",
    "HF_HUB_OFFLINE": "`1`: never ask the network for a model.",
    "ROS_DOMAIN_ID": "The ROS domain. It must be the same for the whole team and for `egomas`.",
    "XDG_DATA_HOME": "The folder above the default `data_dir`. Default: `~/.local/share`.",
}

Rows = list[tuple[str, ...]]


def _table(headings: tuple[str, ...], rows: Rows) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    cells = ([cell.replace("|", "\\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def _shown(value: object) -> str:
    if isinstance(value, ModelSettings):
        changed = value.model_dump(exclude_defaults=True).items()
        return "`{" + ", ".join(f"{key}: {given}" for key, given in changed) + "}`"
    if value in (None, "", [], {}, ()):
        return ""
    text = json.dumps(value) if isinstance(value, bool | list | tuple) else str(value)
    return f"`{text.removesuffix('.0')}`"


def _option(parameter: typing.Any) -> tuple[str, ...]:
    name = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "option":
        flags = " / ".join([*parameter.opts, *parameter.secondary_opts])
        name = flags if parameter.is_flag else f"{flags} {name}"
    default = _shown(parameter.default) if parameter.default and parameter.show_default else ""
    return f"`{name}`", "required" if parameter.required else default, parameter.help or ""


def commands() -> Iterator[tuple[str, str, Rows]]:
    """Give each command's heading, summary and options."""
    for name, verb in typer.main.get_command(build_app()).commands.items():
        inner = {f"{name} {key}": one for key, one in getattr(verb, "commands", {}).items()}
        for heading, command in (inner or {name: verb}).items():
            options = [_option(p) for p in command.params if not p.hidden]
            yield f"egomas {heading}", " ".join((command.help or "").split()), options


def _section_of(annotation: object) -> type[BaseModel] | None:
    kinds = (annotation, *typing.get_args(annotation))
    plain = (kind for kind in kinds if isinstance(kind, type) and not typing.get_args(kind))
    return next((kind for kind in plain if issubclass(kind, BaseModel)), None)


def settings(section: type[BaseModel] = Team, path: str = "") -> Iterator[tuple[str, str, Rows]]:
    """Give each section's heading, summary and keys. The jobs' models share one section."""
    rows, inner = [], {}
    for key, field in section.model_fields.items():
        if part := _section_of(field.annotation):
            name = "JOB" if part is ModelSettings else key
            inner[f"{path}{name}{'[]' * (field.default == [])}"] = part
            if part is not ModelSettings:
                continue
        default = "" if field.default_factory else _shown(field.default)
        meaning = field.description or ""
        rows.append((f"`{key}`", "required" if field.is_required() else default, meaning))
    yield f"`{path[:-1]}`" if path else "The team", (section.__doc__ or "").splitlines()[0], rows
    for name, part in inner.items():
        yield from settings(part, f"{name}.")


def _sections(found: Iterator[tuple[str, str, Rows]], first: str) -> str:
    return "".join(
        f"\n## {heading}\n\n{summary}\n\n{_table((first, 'Default', 'Meaning'), rows)}"
        for heading, summary, rows in found
    )


def main() -> None:
    docs = Path(__file__).parent
    index = [(f"[{name}](#{name.replace(' ', '-')})", text) for name, text, _ in commands()]
    page = f"{COMMANDS}\n{_table(('Command', 'What it does'), index)}"
    (docs / "commands.md").write_text(page + _sections(commands(), "Option"), encoding="utf-8")
    variables = _table(("Variable", "Meaning"), [(f"`{k}`", v) for k, v in VARIABLES.items()])
    page = f"{SETTINGS}{_sections(settings(), 'Key')}\n## The environment\n\n{variables}"
    (docs / "settings.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
