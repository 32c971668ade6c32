"""Whether a file is as long as its container says. FFmpeg mostly takes a cut for the end."""

import struct
from collections.abc import Callable

# Returns up to `count` bytes from an offset.
Read = Callable[[int, int], bytes]

_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_MXF_FOOTER = bytes.fromhex("060e2b34020501010d0102010104")
_MPEG_START = b"\0\0\1"
_TAIL = 1 << 17  # more than the largest Ogg page or MPEG packet
_MXF_TAIL = 1 << 24
_HEAD = 16


class EndCheck:
    """Tells whether a file of this format stops inside one of its container's parts.

    A pipe's parts are followed as they pass, so that only its last `tail_bytes` need be kept.
    """

    def __init__(self, container_format: str) -> None:
        self._length_of, self._at = _PARTS.get(container_format, (None, 0))
        self._check = _CHECKS.get(container_format)
        self.tail_bytes = _MXF_TAIL if container_format == "mxf" else _TAIL

    def follow(self, read: Read, size: int) -> None:
        """Walk the parts whose heads are within the first `size` bytes."""
        if self._length_of:
            self._at = _walk(self._length_of, read, size - _HEAD, self._at)
            if self._at < size - _HEAD:
                self._length_of = None

    def is_cut_short(self, read: Read, size: int) -> bool:
        """Judge the end, which is at `size`."""
        if self._length_of and _walk(self._length_of, read, size, self._at) > size:
            return True
        return bool(self._check and self._check(read, size))


def ends_in_zeros(read: Read, size: int) -> bool:
    """Tell whether the file's end looks as if it was never written."""
    return not any(read(size - 64, 64))


def may_end_inside_frame(read: Read, size: int, video_id: int) -> bool:
    """Tell whether a transport stream's last packet of video is full, as a frame's seldom is."""
    tail = read(size - _TAIL, _TAIL)
    spacing = 188 if tail[-188::-188][:3] == b"GGG" else 192
    for at in range(len(tail) - 188, -1, -spacing):
        if int.from_bytes(tail[at + 1 : at + 3]) & 0x1FFF == video_id:
            return not tail[at + 3] & 0x20
    return False


def has_index_last(start: bytes) -> bool:
    """Tell from a file's first bytes whether it is an MP4 whose frames come before their index."""

    def box_before_either(head: bytes) -> int:
        return 0 if head[4:8] in (b"moov", b"mdat") else _mp4_box(head)

    at = _walk(box_before_either, lambda offset, count: start[offset:][:count], len(start), 0)
    return start[at + 4 : at + 8] == b"mdat"


def _little(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _walk(length_of: Callable[[bytes], int], read: Read, size: int, at: int) -> int:
    """Return where parts that begin with their length lead. A length of 0 ends the walk."""
    while at < size and (length := length_of(read(at, _HEAD))):
        at += length
    return at


def _mp4_box(head: bytes) -> int:
    # Phones append data of their own, which is no box.
    if head[4:8] not in b"ftyp moov mdat moof mfra free skip wide sidx styp uuid meta".split():
        return 0
    length = int.from_bytes(head[:4])
    return int.from_bytes(head[8:16]) if length == 1 else length


def _avi_chunk(head: bytes) -> int:
    length = _little(head[4:8])
    return length + 8 if head[:4] == b"RIFF" and 0 < length < 0xFFFFFFFF else 0


def _matroska_element(head: bytes) -> int:
    # Only the top two levels, whose names have four bytes, and padding.
    name_bytes = 1 if head[0] == 0xEC else 4
    if len(head) <= name_bytes:
        return name_bytes + 1
    if name_bytes == 4 and head[0] >> 4 != 1:
        return 0
    width = 9 - head[name_bytes].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(head[name_bytes : name_bytes + width]) & unknown
    # A live recording states no length of the whole, so its clusters are walked.
    return name_bytes + width + (0 if length == unknown else length)


def _flv(read: Read, size: int) -> bool:
    stated = read(0, 1024).partition(b"\x08filesize\0")[2][:8]
    return len(stated) == 8 and struct.unpack(">d", stated)[0] > size


def _asf(read: Read, size: int) -> bool:
    _, found, properties = read(0, _TAIL).partition(_ASF_FILE_PROPERTIES)
    is_broadcast = _little(properties[72:76]) & 1
    return bool(found) and not is_broadcast and _little(properties[24:32]) > size


def _transport_stream(read: Read, size: int) -> bool:
    def ends_on_packet(length: int, sync_at: int) -> bool:
        return set(read(size - 3 * length, 3 * length)[sync_at::length]) == {0x47}

    return not (ends_on_packet(188, 0) or ends_on_packet(192, 4) or ends_on_packet(204, 0))


def _program_stream(read: Read, size: int) -> bool:
    tail = read(size - _TAIL, _TAIL)
    start = max(tail.rfind(_MPEG_START + bytes([stream])) for stream in range(0xE0, 0xF0))

    def packet(head: bytes) -> int:
        if not head.startswith(_MPEG_START) or head[3:4] < b"\xba":
            return 0
        if head[3] == 0xBA:
            return 14 + (head[13] & 7) if len(head) > 13 and head[4] >> 6 == 1 else 12
        return 6 + int.from_bytes(head[4:6])

    return start >= 0 and _walk(packet, read, size, size - len(tail) + start) > size


def _ogg(read: Read, size: int) -> bool:
    page = read(size - _TAIL, _TAIL).rpartition(b"OggS\0")[2]
    if len(page) < 22:
        return True
    is_last, segments = page[0] & 4, page[21]
    return not is_last or len(page) < 22 + segments + sum(page[22 : 22 + segments])


# How long a part is, by its head, and where the first one starts.
_PARTS: dict[str, tuple[Callable[[bytes], int] | None, int]] = {
    "mov": (_mp4_box, 0),
    "avi": (_avi_chunk, 0),
    "matroska": (_matroska_element, 0),
    "flv": (lambda head: 15 + int.from_bytes(head[1:4]), 13),
    "ivf": (lambda head: 12 + _little(head[:4]), 32),
}
_CHECKS: dict[str, Callable[[Read, int], bool]] = {
    "flv": _flv,
    "asf": _asf,
    "mpegts": _transport_stream,
    "mpeg": _program_stream,
    "ogg": _ogg,
    "gif": lambda read, size: b"\0;" not in read(size - 16, 16).rstrip(b"\0\r\n")[-2:],
    "apng": lambda read, size: b"IEND" not in read(size - _TAIL, _TAIL),
    "mxf": lambda read, size: _MXF_FOOTER not in read(size - _MXF_TAIL, _MXF_TAIL),
    "nut": lambda read, size: read(size - int.from_bytes(read(size - 12, 8)), 2) != b"NX",
}
