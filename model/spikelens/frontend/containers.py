"""Repairs to a file's bytes that FFmpeg needs before it reads all of the audio."""

from typing import Literal, NamedTuple

from spikelens.errors import SpikeLensError

_ID3_HEADER_BYTES = 10
TRAILING_TAGS = (b"TAG", b"ID3", b"APETAGEX", b"LYRICSBEGIN")
_MAX_CHUNK_COUNT = 64  # Bounds each search through a file's metadata chunks.


class _ChunkLayout(NamedTuple):
    """The layout of a format that consists of length-prefixed chunks. Lengths are in bytes."""

    first_chunk: int
    id_length: int
    size_length: int
    byte_order: Literal["little", "big"]
    alignment: int
    audio_id: bytes = b"data"
    size_includes_header: bool = False

    @property
    def header_length(self) -> int:
        return self.id_length + self.size_length

    def find_end(self, content: bytes, chunk: int) -> int:
        body = chunk + self.header_length
        size = int.from_bytes(content[chunk + self.id_length : body], self.byte_order)
        return (chunk if self.size_includes_header else body) + size

    def find_next(self, content: bytes, chunk: int) -> int:
        end = self.find_end(content, chunk)
        return end + (chunk - end) % self.alignment

    def find_chunk(self, content: bytes, chunk_id: bytes, chunk: int) -> int | None:
        """Return the offset of the first chunk with `chunk_id`, searching from `chunk`."""
        for _ in range(_MAX_CHUNK_COUNT):
            if chunk >= len(content):
                break
            if content.startswith(chunk_id, chunk):
                return chunk
            chunk = self.find_next(content, chunk)
        return None

    def is_metadata(self, content: bytes, offset: int) -> bool:
        chunk_id = content[offset : offset + 4]
        is_text = chunk_id.isascii() and chunk_id.decode().isprintable()
        is_chunk = is_text and self.find_end(content, offset) <= len(content)
        return is_chunk or content.startswith(TRAILING_TAGS, offset)

    def replace_body(self, content: bytes, chunk: int, body: bytes) -> bytes:
        """Return `content` up to `chunk`, and then that chunk holding `body`."""
        size = len(body) + self.header_length * self.size_includes_header
        size_field = size.to_bytes(self.size_length, self.byte_order)
        return content[: chunk + self.id_length] + size_field + body


_WAV = _ChunkLayout(12, 4, 4, "little", 2)
# WAV, big-endian WAV, AIFF, CAF and Wave64, by their first four bytes.
_LAYOUTS = {
    b"RIFF": _WAV,
    b"RIFX": _ChunkLayout(12, 4, 4, "big", 2),
    b"FORM": _ChunkLayout(12, 4, 4, "big", 2, audio_id=b"SSND"),
    b"caff": _ChunkLayout(8, 4, 8, "big", 1),
    b"riff": _ChunkLayout(40, 16, 8, "little", 8, size_includes_header=True),
}


def repair_container(content: bytes) -> bytes:
    """Return `content` without leading tags, and with a header that counts all of its audio."""
    content = _strip_id3_tags(content)
    layout = _LAYOUTS.get(content[:4])
    if layout is None:
        return content
    chunk = layout.find_chunk(content, layout.audio_id, layout.first_chunk)
    if chunk is None:
        return content
    end, next_chunk = layout.find_end(content, chunk), layout.find_next(content, chunk)
    if layout is _WAV and layout.find_chunk(content, b"RIFF", next_chunk):
        return _join_wav_files(content, chunk)
    # Some writers omit the padding byte after a chunk of odd length.
    if next_chunk >= len(content) or any(layout.is_metadata(content, i) for i in (end, next_chunk)):
        return content
    # An interrupted recorder leaves the size of its first block in the header.
    return layout.replace_body(content, chunk, content[chunk + layout.header_length :])


def _strip_id3_tags(content: bytes) -> bytes:
    """Remove leading ID3v2 tags, which with cover art can exceed the bytes that FFmpeg probes."""
    start = 0
    for _ in range(_MAX_CHUNK_COUNT):
        header = content[start : start + _ID3_HEADER_BYTES]
        if len(header) < _ID3_HEADER_BYTES or not header.startswith(b"ID3"):
            break
        has_footer = bool(header[5] & 0x10)
        size = header[6] << 21 | header[7] << 14 | header[8] << 7 | header[9]
        start += _ID3_HEADER_BYTES * (1 + has_footer) + size
    return content[start:]


def _join_wav_files(content: bytes, first_audio_chunk: int) -> bytes:
    """Join consecutive WAV files, as a stream that repeats its header before each block is."""
    blocks, formats = [], set()
    start: int | None = 0
    while start is not None:
        format_chunk = _WAV.find_chunk(content, b"fmt ", start + _WAV.first_chunk)
        chunk = _WAV.find_chunk(content, b"data", start + _WAV.first_chunk)
        if format_chunk is None or chunk is None:
            break
        formats.add(content[format_chunk : _WAV.find_end(content, format_chunk)])
        if len(formats) > 1:
            raise SpikeLensError(
                "The file holds several WAV recordings in different formats; export it as one."
            )
        blocks.append(content[chunk + _WAV.header_length : _WAV.find_end(content, chunk)])
        start = _WAV.find_chunk(content, b"RIFF", _WAV.find_next(content, chunk))
    return _WAV.replace_body(content, first_audio_chunk, b"".join(blocks))
