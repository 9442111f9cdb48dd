"""Reads a YAML file that a person typed, without YAML 1.1's surprises."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from egomas_ros.errors import InputError

MAX_BYTES = 1_000_000


class _Loader(yaml.SafeLoader):
    """Keeps `no`, `007`, `12:30` and dates as text, for each setting to read by its own type."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Refuse a repeated key, of which PyYAML would silently keep the last."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                problem = f"{key.value}: this key is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return node


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9][0-9]*)",
    "float": r"-?[0-9]+\.[0-9]+",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


def read_yaml(path: Path) -> object:
    """Parse a file in UTF-8 or UTF-16, or say in one line what is wrong with it."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: a team file can have at most {MAX_BYTES:,} bytes")
    try:
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{path}: {_describe(error)}") from error
    except yaml.reader.ReaderError as error:
        if error.encoding == "unicode":  # It was decoded, and YAML forbids what it holds.
            problem = f"character {error.position + 1} is a control character; remove it"
        else:
            problem = f"not UTF-8 text at byte {error.position}"
        raise InputError(f"{path}: {problem}") from error
    except (ValueError, LookupError, AttributeError, RecursionError) as error:
        # PyYAML lets these through for a value that does not fit its tag, like `!!int x`.
        raise InputError(f"{path}: a value cannot be read as YAML: {error}") from error


def _describe(error: yaml.MarkedYAMLError) -> str:
    problem = error.problem or "not YAML"
    if "character '\\t'" in problem:
        problem = "YAML needs spaces here, not a tab"
    elif error.context and error.context_mark:
        problem += f" ({error.context} from line {error.context_mark.line + 1})"
    return f"line {error.problem_mark.line + 1}: {problem}" if error.problem_mark else problem
