"""A ROS 1 bag, with or without its index."""

import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag1.reader import (
    Header,
    Reader,
    ReaderError,
    RecordType,
    normalize,
    read_bytes,
    read_uint32,
)
from rosbags.typesys.msg import normalize_msgtype

from egomas_ros.errors import InputError
from egomas_ros.recordings.bags.storage.base import (
    ROS1,
    Channel,
    ChunkedStorage,
    Piece,
    Stored,
    decompress,
)

MAGIC = b"#ROSBAG V2.0\n"


class Ros1Storage(ChunkedStorage):
    """The library reads only indexed files, so here it is given one record at a time."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._channels: dict[int, Channel] = {}
        with suppress(Exception), Reader(path) as reader:  # A killed recorder writes no index.
            self._index(reader)
        if not self._pieces:
            self.counts.clear()
            with path.open("rb") as file:
                self._scan(self._parts(file))
        self._settle()

    def _index(self, reader: Reader) -> None:
        for one in reader.connections:
            self._channels[one.id] = Channel(one.topic, one.msgtype, ROS1)
            self.counts[self._channels[one.id]] += one.msgcount
        self._pieces = [
            Piece(
                info.start_time,
                info.end_time - 1,
                info.pos,
                reader.chunks[info.pos].datapos + reader.chunks[info.pos].datasize - info.pos,
                frozenset(self._channels[number] for number in info.connection_counts),
            )
            for info in reader.chunk_infos
            if info.connection_counts
        ]

    def _parts(self, file: BinaryIO) -> Iterator[tuple[int, int]]:
        end, offset = file.seek(0, io.SEEK_END), len(MAGIC)
        while offset < end:
            file.seek(offset)
            try:
                header = Header.read(io.BytesIO(head := file.read(4096)))
                kind = header.get_uint8("op")
                file.seek(offset + 4 + int.from_bytes(head[:4], "little"))
                size = read_uint32(file)
            except (ReaderError, ValueError):
                self.is_cut = True
                return
            if header.get("encryptor"):
                raise InputError("it is encrypted; unpack it with `rosbag decrypt`")
            if kind == RecordType.CONNECTION:  # The index begins, so every chunk was written.
                return
            # A chunk is given its size only when it is finished.
            following = file.tell() + size if size or kind != RecordType.CHUNK else end
            if kind == RecordType.CHUNK:
                yield offset, min(following, end) - offset
            offset = following

    def _unpack(self, data: bytes) -> Iterator[Stored]:
        outer = io.BytesIO(data)
        how, size = Header.read(outer).get_string("compression"), read_uint32(outer)
        chunk = decompress(how, packed := outer.read())
        inner = io.BytesIO(chunk)
        while inner.tell() < len(chunk):
            header, began = Header.read(inner), inner.tell()
            body, number = read_bytes(inner, read_uint32(inner)), header.get_uint32("conn")
            if header.get_uint8("op") == RecordType.MSGDATA:
                yield header.get_time("time"), self._channels[number], body
            elif number not in self._channels:
                about = Header.read(io.BytesIO(chunk[began : inner.tell()]))
                kind = normalize_msgtype(about.get_string("type"))
                self._channels[number] = Channel(normalize(header.get_string("topic")), kind, ROS1)
        if len(packed) != size:
            raise EOFError
