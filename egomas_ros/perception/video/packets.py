"""Turns one camera's messages into frames, whether each holds a picture or a packet of video."""

import re
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from egomas_ros.errors import InputError
from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.images import MAX_PIXELS, Frame, decode, label_of
from egomas_ros.settings.topics import holds_depth

_CODECS = {"h264": r"[hx]\.?264|avc", "hevc": r"[hx]\.?265|hevc", "av1": "av1", "vp9": "vp9"}
# How a packet begins in Annex B. Only H.265 has a second byte to each unit's header.
_ANNEX_B = re.compile(rb"\0{2,3}\x01(?:([\x00\x02\x26\x28\x2a\x40\x42\x44\x46\x4e]\x01)|.)", re.S)
_MOST_HELD = 32  # Packets. No decoder keeps more than 16 pictures back.
_MOST_PARTS, _MOST_BYTES = 1000, 2**25  # Of one picture.
_PICTURE = (b"\xff\xd8\xff", b"\x89PNG")
_ROUGH = {"width": 256, "height": 144}


def codec_of(message: Any) -> str:
    """Name the decoder for a message of video, and nothing for one that is a whole picture."""
    label = label_of(message)
    head = bytes(message.data[:8])
    if not hasattr(message, "step") and (found := _ANNEX_B.match(head)):
        says_h265 = re.search(_CODECS["hevc"], label) or (found[1] and "264" not in label)
        return "hevc" if says_h265 else "h264"
    if head.startswith(_PICTURE):
        return ""
    return next((codec for codec, names in _CODECS.items() if re.search(names, label)), "")


def why_unreadable(topic: str, message: Any, *, chosen: bool) -> str:
    """Say why a message that may well decode is still no picture to caption, or nothing."""
    if holds_depth(topic, label := label_of(message), chosen=True):
        return "the image is a depth image; use a colour, grey or thermal camera"
    if holds_depth(topic, label, chosen=chosen):
        return "the image seems to be a depth image; if it is not, name it in `cameras`"
    return ""


def _pixels(picture: Any, **size: Any) -> Pixels:
    from av.video.reformatter import VideoReformatter

    # The picture's own reformatter cannot serve two threads.
    return np.array(
        VideoReformatter().reformat(picture, format="rgb24", **size).to_ndarray(), np.uint8
    )


def _failing(cause: str) -> Pixels:
    raise InputError(cause)


class VideoDecoder:
    """Decodes every packet as it comes, since each builds on those before it."""

    def __init__(self, codec: str, camera: str = "") -> None:
        import av  # FFmpeg is a lot to load unused.

        self.codec, self._camera, self._av = codec, camera, av
        self._context: Any = av.CodecContext.create("libdav1d" if codec == "av1" else codec, "r")
        self._context.options = {"max_pixels": str(MAX_PIXELS)}
        self._context.thread_count = 1
        self._unparsed: deque[tuple[int, int]] = deque()  # Where each message ends, and its stamp.
        self._taken = self._parsed = 0  # Bytes.
        self._held: dict[int, int] = {}  # By number, the stamps of packets with no picture yet.
        self._count, self._began = 0, False

    def take(self, stamp: int, data: bytes) -> list[Frame]:
        """Give the frames that a message completes. A lost one raises when its pixels are asked."""
        if not data:  # To FFmpeg that would be the end.
            return []
        if self.codec not in ("h264", "hevc"):
            return self._send(stamp, self._av.Packet(data))
        # A message may hold a part of a picture, which is whole only when the next one begins.
        self._taken += len(data)
        self._unparsed.append((self._taken, stamp))
        frames = self._parse(data)
        if len(self._unparsed) > _MOST_PARTS or self._taken - self._parsed > _MOST_BYTES:
            frames += self._parse(None) or [self._lost(stamp)]
        return frames

    def flush(self) -> list[Frame]:
        """Give the last frames. No message may follow."""
        frames = [*(self._parse(None) if self._unparsed else ()), *self._decode(None)]
        return [*frames, *map(self._lost, self._held.values())]

    def _parse(self, data: bytes | None) -> list[Frame]:
        frames = []
        for packet in self._context.parse(data):
            middle, self._parsed = self._parsed + packet.size // 2, self._parsed + packet.size
            while len(self._unparsed) > 1 and self._unparsed[0][0] <= middle:
                self._unparsed.popleft()
            frames += self._send(self._unparsed[0][1], packet)
        if data is None:
            self._unparsed.clear()
            self._parsed = self._taken
        return frames

    def _send(self, stamp: int, packet: Any) -> list[Frame]:
        packet.pts = self._count = self._count + 1
        self._held[self._count] = stamp
        frames = self._decode(packet)
        if len(self._held) > _MOST_HELD:
            frames.append(self._lost(self._held.pop(min(self._held))))
        return frames

    def _decode(self, packet: Any) -> list[Frame]:
        try:
            return [frame for one in self._context.decode(packet) for frame in self._frames(one)]
        except self._av.FFmpegError:
            return []

    def _frames(self, picture: Any) -> list[Frame]:
        held = self._held
        if picture.pts not in held:
            return []
        reorders = self._began and self._context.has_b_frames
        earlier = [n for n in held if n < picture.pts - (_MOST_HELD // 2 if reorders else 0)]
        lost = [self._lost(held.pop(number)) for number in earlier]
        # Stamps may be those of sending, so pictures that come out of order take them in order.
        first = min(held, key=held.__getitem__) if reorders else picture.pts
        stamp, held[first] = held[first], held[picture.pts]
        del held[picture.pts]
        self._began = True
        if picture.is_corrupt:
            return [*lost, self._lost(stamp)]
        rough = partial(_pixels, picture, **_ROUGH)
        return [*lost, Frame(stamp, partial(_pixels, picture), rough, self._camera)]

    def _lost(self, stamp: int) -> Frame:
        cause = (
            f"a picture of the {self.codec} video is damaged"
            if self._began
            else (
                f"no keyframe of the {self.codec} video has come; if none does, "
                "have its encoder send one, with its headers, every few seconds"
            )
        )
        return Frame(stamp, partial(_failing, cause), camera=self._camera)


class CameraMessages:
    """One topic's. A whole picture is not even deserialised until somebody looks at it."""

    def __init__(self, camera: str = "", refusal: Callable[[Any], str] = lambda _: "") -> None:
        """`refusal` says why a message is no picture to caption, if it is none."""
        self._camera, self._refusal = camera, refusal
        self._decoder: VideoDecoder | None = None
        self._is_judged = False

    def take(self, stamp: int, load: Callable[[], Any]) -> list[Frame]:
        """Give the frames that a message completes. A bad one raises when its pixels are asked."""
        if self._decoder or not self._is_judged:
            try:
                message = load()
            except InputError as error:
                return [Frame(stamp, partial(_failing, str(error)), camera=self._camera)]
            self._judge(message)
            if self._decoder:
                return self._decoder.take(stamp, bytes(message.data))
        whole, rough = (partial(self._pixels, load, rough=rough) for rough in (False, True))
        return [Frame(stamp, whole, rough, self._camera)]

    def flush(self) -> list[Frame]:
        """Give the frames that a decoder still holds."""
        decoder, self._decoder, self._is_judged = self._decoder, None, False
        return decoder.flush() if decoder else []

    def _judge(self, message: Any) -> None:
        self._is_judged = bool(len(message.data))
        if bytes(message.data[:4]).startswith(_PICTURE):
            self._decoder = None
        elif not self._decoder and (codec := codec_of(message)):
            self._decoder = VideoDecoder(codec, self._camera)

    def _pixels(self, load: Callable[[], Any], *, rough: bool) -> Pixels:
        message = load()
        if cause := self._refusal(message):
            raise InputError(cause)
        if codec_of(message):  # The driver has changed over to video.
            self._is_judged = False
        return decode(message, rough=rough)
