"""Tells which files are a bag."""

from pathlib import Path

_BAGS = {".bag", ".mcap", ".db3"}


def is_bag(path: Path) -> bool:
    """Tell whether a path is a ROS 1 bag, a ROS 2 bag's folder or a lone storage file."""
    if not path.is_dir():
        return path.suffix.lower() in _BAGS
    return (path / "metadata.yaml").is_file() and any(
        _BAGS & set(file.suffixes) for file in path.iterdir()
    )


def goes_with_a_bag(file: Path) -> bool:
    """Tell whether a file is one that a recorder keeps beside a bag's storage."""
    return file.name == "metadata.yaml" or file.name.endswith((".db3-wal", ".db3-shm"))
