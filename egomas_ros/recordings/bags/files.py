"""Tells which files are a bag, and what its metadata says. Importing this opens no bag."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import yaml

METADATA = "metadata.yaml"
_ROOT = "rosbag2_bagfile_information"
_MOST_METADATA = 2**24  # Bytes.
_ROS1 = re.compile(r"\.bag(\.active)?$", re.IGNORECASE)
_ROS2 = re.compile(r"\.(db3|mcap)(\.zstd?)?$", re.IGNORECASE)
_TIME = r"\d{4}(?:[-_]\d\d){5}"
# rosbag gives each split its own time. The newest rosbag2 does too, and counts at the front.
_SPLITS = (
    re.compile(rf"(?P<number>\d{{1,6}})_(?P<base>.+)_{_TIME}"),
    re.compile(r"(?P<base>.*?)_?\d{4}(?:-\d\d){5}_(?P<number>\d{1,6})"),
    re.compile(r"(?P<base>.+)_(?P<number>0|[1-9]\d{0,5})"),
)


@dataclass(frozen=True)
class Metadata:
    """What is believed of `metadata.yaml`. All else is read from the storage files."""

    files: tuple[str, ...] = ()
    custom: dict[str, str] = field(default_factory=dict)
    span: tuple[int, int] | None = None  # Good enough only for a guess.


def _metadata_text(folder: Path) -> bytes:
    with suppress(OSError), (folder / METADATA).open("rb") as file:
        return file.read(_MOST_METADATA)
    return b""


def is_bag(path: Path) -> bool:
    """Tell whether a path is a ROS 1 bag, a ROS 2 bag's folder or a lone storage file."""
    if not path.is_dir():
        return bool(_ROS1.search(path.name) or _ROS2.search(path.name))
    return (path / METADATA).is_file() and (
        any(_ROS2.search(file.name) and not file.name.startswith(".") for file in path.iterdir())
        or _metadata_text(path).startswith(_ROOT.encode())
    )


def goes_with_a_bag(file: Path) -> bool:
    """Tell whether a file is one that a recorder keeps beside a bag's storage."""
    return file.name == METADATA or file.name.endswith((".db3-wal", ".db3-shm", ".db3-journal"))


def stem(file: Path) -> str:
    """Give a storage file's name without its extensions."""
    return _ROS2.sub("", _ROS1.sub("", file.name))


def split_of(file: Path) -> tuple[str, int] | None:
    """Give the name that a file would share with the other splits of its bag, and its number."""
    found = next(filter(None, (form.fullmatch(stem(file)) for form in _SPLITS)), None)
    return (found["base"], int(found["number"])) if found else None


def original_of(file: Path) -> Path | None:
    """Give the file that this is a spare of: one that was being compressed, or was reindexed."""
    is_packed = file.suffix.lower() in (".zst", ".zstd")
    name = file.stem if is_packed else re.sub(r"\.orig(?=\.bag(\.active)?$)", "", file.name)
    return found if name != file.name and (found := file.with_name(name)).is_file() else None


def storage_files(folder: Path) -> list[Path]:
    """List a folder's storage files in order. Spares are left out."""
    files = {file for file in folder.iterdir() if is_bag(file) and file.is_file()}
    own = (f for f in files if not (f.name.startswith(".") or original_of(f)))
    return sorted(own, key=lambda file: (split_of(file) or (stem(file), 0), file.name))


def read_metadata(folder: Path) -> Metadata:
    """Read what there is of a folder's metadata. It may be missing, cut short or empty."""
    metadata = Metadata()
    with suppress(yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError):
        about = yaml.load(_metadata_text(folder), yaml.BaseLoader)[_ROOT]
        files = tuple(Path(name).name for name in about.get("relative_file_paths", ()))
        custom = about.get("custom_data")
        pairs = custom.items() if isinstance(custom, dict) else ()
        metadata = Metadata(files, {key: text for key, text in pairs if isinstance(text, str)})
        first = int(about["starting_time"]["nanoseconds_since_epoch"])
        length = int(about["duration"]["nanoseconds"])
        return replace(metadata, span=(first, first + length) if length else None)
    return metadata
