"""An MCAP file, of ROS 2 or ROS 1 messages."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from rosbags.typesys.msg import normalize_msgtype

from egomas_ros.recordings.bags.storage.base import (
    Channel,
    ChunkedStorage,
    Piece,
    Stored,
    decompress,
)

MAGIC = b"\x89MCAP0\r\n"
_HEAD = struct.Struct("<BQ")  # Of a record: its kind and its length.
_MESSAGE = struct.Struct("<H4xQ8x")  # Its channel and its record time.
_RUN = 2**22  # Bytes of records outside chunks that are read at once.


class McapStorage(ChunkedStorage):
    """The library reads only whole files, so here it is given one record at a time."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._schemas: dict[int, str] = {}
        self._channels: dict[int, Channel] = {}
        with path.open("rb") as file:
            with suppress(Exception):  # The summary is the last thing to be written.
                self._index(file)
            if not self._pieces:
                self.counts.clear()
                self._scan(self._parts(file))
        self.counts.update(dict.fromkeys(self._channels.values(), 0))
        self._settle()

    def _learn(self, channel: records.Channel) -> None:
        name = self._schemas.get(channel.schema_id, "")
        kind = normalize_msgtype(name) if "/" in name else name
        self._channels[channel.id] = Channel(channel.topic, kind, channel.message_encoding)

    def _index(self, file: BinaryIO) -> None:
        summary = SeekingReader(file).get_summary()
        if not (summary and summary.statistics and summary.statistics.channel_message_counts):
            return
        self._schemas = {number: schema.name for number, schema in summary.schemas.items()}
        for channel in summary.channels.values():
            self._learn(channel)
        for number, count in summary.statistics.channel_message_counts.items():
            self.counts[self._channels[number]] += count
        self._pieces = [
            Piece(
                chunk.message_start_time,
                chunk.message_end_time,
                chunk.chunk_start_offset,
                chunk.chunk_length,
                frozenset(self._channels[number] for number in chunk.message_index_offsets),
            )
            for chunk in summary.chunk_indexes
        ]

    def _parts(self, file: BinaryIO) -> Iterator[tuple[int, int]]:
        """Give each chunk, and the runs of other records between them."""
        end, self.is_cut = file.seek(0, io.SEEK_END), True
        began = offset = len(MAGIC)
        while offset + _HEAD.size <= end:
            file.seek(offset)
            kind, length = _HEAD.unpack(file.read(_HEAD.size))
            if kind in (0, Opcode.DATA_END, Opcode.FOOTER):  # A file system pads with zeros.
                self.is_cut = not kind
                break
            stands_alone = kind in (Opcode.CHUNK, Opcode.ATTACHMENT)
            if offset > began and (stands_alone or offset - began >= _RUN):
                yield began, offset - began
                began = offset
            offset = min(offset + _HEAD.size + length, end)
            if stands_alone:
                if kind == Opcode.CHUNK:
                    yield began, offset - began
                began = offset
        yield began, offset - began

    def _unpack(self, data: bytes, *, is_chunk: bool = False) -> Iterator[Stored]:
        offset = 0
        while offset < len(data):
            kind, length = _HEAD.unpack_from(data, offset)
            body = data[offset + _HEAD.size : (offset := offset + _HEAD.size + length)]
            if kind == Opcode.MESSAGE and len(body) == length:  # Too many for a stream each.
                number, recorded = _MESSAGE.unpack_from(body)
                yield recorded, self._channels[number], body[_MESSAGE.size :]
                continue
            stream, is_whole = ReadDataStream(io.BytesIO(body)), len(body) == length
            if kind == Opcode.CHUNK and not is_chunk:
                chunk = records.Chunk.read(stream)
                inner = decompress(chunk.compression, chunk.data)
                # The checksum of a chunk that was cut says nothing of the part that is left.
                if is_whole and chunk.uncompressed_crc not in (0, zlib.crc32(inner)):
                    raise ValueError("a chunk's checksum is wrong")
                yield from self._unpack(inner, is_chunk=True)
            if not (is_whole and kind):
                raise EOFError
            if kind == Opcode.SCHEMA:
                schema = records.Schema.read(stream)
                self._schemas[schema.id] = schema.name
            elif kind == Opcode.CHANNEL:
                self._learn(records.Channel.read(stream))
