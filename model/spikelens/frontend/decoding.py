"""Any audio file, or an array of samples, as 16 kHz mono. Only this module imports PyAV."""

import io
import os
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import ArrayLike

from spikelens.arrays import FloatArray
from spikelens.errors import SpikeLensError
from spikelens.frontend.channels import (
    LIVE_BLOCKS,
    RECORDING_BLOCKS,
    ChannelMixer,
    measure_contrast,
    select_track,
)
from spikelens.frontend.containers import TRAILING_TAGS, repair_container
from spikelens.frontend.sample_arrays import normalize_scale, read_recording_array
from spikelens.frontend.samples import (
    DEFAULT_LIMITS,
    SAMPLE_RATE,
    Limits,
    validate_sample_rate,
    validate_samples,
)
from spikelens.frontend.timeline import MIN_GAP_SECONDS, DecodedAudio, Gap, Timeline

AudioFile = str | os.PathLike[str] | bytes  # A path, or a file's content.

# Formats that name other files, addresses or devices.
_EXTERNAL_FORMATS = {
    *("concat", "hls", "dash", "webm_dash_manifest", "imf", "image2", "vobsub", "mlv"),
    *("sdp", "rtp", "rtsp", "sap", "lavfi", "alsa", "oss", "pulse"),
}
# Streams of frames without timestamps, in which a gap can only be measured in bytes.
_ELEMENTARY_FORMATS = {"mp3", "aac", "loas", "ac3", "eac3", "dts"}
_MAX_PADDING_BYTES = 4096  # After the last frame of such a stream.
_MAX_TRACK_COUNT = 8
_MAX_DEMUX_RETRIES = 1000


class Resampler:
    """Turns consecutive chunks of one stream into 16 kHz mono."""

    def __init__(self, *, live: bool = False) -> None:
        """With `live`, at most 10 ms of mono input or 100 ms of stereo input is held back."""
        frame_size = SAMPLE_RATE // 100 if live else SAMPLE_RATE
        self._resampler = av.AudioResampler("flt", rate=SAMPLE_RATE, frame_size=frame_size)
        self._mixer = ChannelMixer(*(LIVE_BLOCKS if live else RECORDING_BLOCKS))

    def push(self, channels: FloatArray, sample_rate: int) -> FloatArray:
        """Convert (channels, samples)."""
        interleaved = np.ascontiguousarray(channels.T).reshape(1, -1)
        frame = av.AudioFrame.from_ndarray(interleaved, "flt", f"{len(channels)}c")
        frame.sample_rate = int(sample_rate)
        return self.push_frame(frame)

    def push_frame(self, frame: av.AudioFrame) -> FloatArray:
        validate_sample_rate(frame.sample_rate)
        return self._mixer.push(self._resample(frame))

    def finish(self) -> FloatArray:
        """Return the samples that are still held back."""
        return np.concatenate([self._mixer.push(self._resample(None)), self._mixer.finish()])

    def _resample(self, frame: av.AudioFrame | None) -> FloatArray:
        frames = self._resampler.resample(frame)
        if not frames:
            return np.zeros((0, 0), np.float32)
        interleaved = np.concatenate([f.to_ndarray().reshape(f.samples, -1) for f in frames])
        return validate_samples(interleaved).T


def convert_samples(
    samples: ArrayLike, sample_rate: int, limits: Limits = DEFAULT_LIMITS
) -> FloatArray:
    """Convert mono samples, or channels along the shorter axis."""
    validate_sample_rate(sample_rate)
    channels = read_recording_array(samples, sample_rate, limits)
    if sample_rate == SAMPLE_RATE and len(channels) == 1:
        return channels.ravel()
    resampler = Resampler()
    chunks = [resampler.push(channels, sample_rate), resampler.finish()]
    return validate_samples(np.concatenate(chunks))


def decode_audio(file: AudioFile, limits: Limits = DEFAULT_LIMITS) -> FloatArray:
    """Return a file's samples, whatever its name claims that its format is."""
    return decode_file(file, limits).samples


def decode_file(file: AudioFile, limits: Limits = DEFAULT_LIMITS) -> DecodedAudio:
    """Decode the audio track that holds speech, and note where it is damaged."""
    content = repair_container(_read_content(file, limits))
    try:
        tracks = [track for track in _decode_tracks(content, limits) if len(track.samples)]
    except (av.FFmpegError, OSError, ValueError) as error:
        raise SpikeLensError(
            "The file is damaged or is not audio; try WAV, MP3, M4A, FLAC, Ogg or WebM."
        ) from error
    if not tracks:
        raise SpikeLensError("The recording holds no audio that can be decoded.")
    track = tracks[0]
    if len(tracks) > 1:
        track = tracks[select_track([measure_contrast(t.samples).decibels for t in tracks])]
    return DecodedAudio(normalize_scale(track.samples), track.damage_start)


def _read_content(file: AudioFile, limits: Limits) -> bytes:
    if isinstance(file, bytes):
        limits.check_size(len(file))
        content = file
    else:
        try:
            with Path(file).open("rb") as stream:
                content = limits.read_stream(stream)
        except OSError as error:
            raise SpikeLensError(f"The file cannot be opened: {error.strerror}.") from error
        except ValueError as error:  # The path holds a null character.
            raise SpikeLensError(f"The file cannot be opened: {error}.") from error
    if not content:
        raise SpikeLensError("The file is empty.")
    return content


@cache
def _get_open_options() -> dict[str, str]:
    """FFmpeg may open no other file or address, and run no decoder that is not for audio."""
    formats = {name for name in av.formats_available if "," not in name} - _EXTERNAL_FORMATS
    return {
        "protocol_whitelist": "none",
        "format_whitelist": ",".join(formats),
        "codec_whitelist": ",".join(filter(_is_audio_decoder, av.codecs_available)),
        "max_probe_packets": "4",
    }


def _is_audio_decoder(name: str) -> bool:
    try:
        return av.Codec(name, "r").type == "audio"
    except ValueError:
        return False


def _decode_tracks(content: bytes, limits: Limits) -> Iterator[DecodedAudio]:
    for index in range(_MAX_TRACK_COUNT):
        with av.open(io.BytesIO(content), "r", options=_get_open_options()) as container:
            if not container.streams.audio:
                raise SpikeLensError("The file has no audio track.")
            yield _TrackDecoder(content, container, index, limits).decode()
            if index + 1 >= len(container.streams.audio):
                return


class _TrackDecoder:
    """Decodes one audio track, continuing past packets that are damaged."""

    def __init__(
        self, content: bytes, container: InputContainer, index: int, limits: Limits
    ) -> None:
        self._content, self._container, self._limits = content, container, limits
        self._stream = container.streams.audio[index]
        self._is_elementary = container.format.name in _ELEMENTARY_FORMATS
        self._timeline = Timeline(limits)

    def decode(self) -> DecodedAudio:
        items = self._decode_by_offset() if self._is_elementary else self._decode_by_timestamp()
        seconds = 0.0
        # Files that were joined end to end can change rate or channels part of the way through.
        for frame_format, group in groupby(items, _get_frame_format):
            resampler = Resampler()
            for item in group:
                if isinstance(item, Gap):
                    self._timeline.add_gap(item)
                    continue
                self._timeline.add_chunk(resampler.push_frame(item))
                # Headers misstate the duration, so the limit applies to what is decoded.
                seconds += item.samples / item.sample_rate
                self._limits.check_length(seconds)
            if frame_format:
                self._timeline.add_chunk(resampler.finish())
        return self._timeline.assemble(self._get_declared_seconds())

    def _decode_by_timestamp(self) -> Iterator[av.AudioFrame | Gap]:
        expected_time = None
        for packet, frames in self._decode_packets():
            if frames is None and expected_time is None and packet.pts is not None:
                expected_time = max(float(packet.pts * packet.time_base), 0)
            for frame in frames or ():
                time = (expected_time or 0) if frame.time is None else frame.time
                if expected_time is not None and time - expected_time > MIN_GAP_SECONDS:
                    yield Gap(seconds=time - expected_time)
                expected_time = time + frame.samples / max(frame.sample_rate, 1)
                yield frame

    def _decode_by_offset(self) -> Iterator[av.AudioFrame | Gap]:
        expected_offset = None
        for packet, frames in self._decode_packets():
            if frames and packet.size:
                # The parser's own offsets do not count the bytes that it skips.
                offset = self._content.find(bytes(packet), expected_offset or 0)
                if expected_offset is not None and offset > expected_offset:
                    yield Gap(size_bytes=offset - expected_offset)
                expected_offset = offset + packet.size if offset >= 0 else len(self._content)
                self._timeline.decoded_bytes += packet.size
            yield from frames or ()
        tail = self._content[expected_offset:]
        if len(tail) > _MAX_PADDING_BYTES and not tail.startswith(TRAILING_TAGS):
            yield Gap(size_bytes=len(tail))

    def _decode_packets(self) -> Iterator[tuple[av.Packet, list[av.AudioFrame] | None]]:
        if self._stream.codec_context is None:  # FFmpeg has no decoder for this track.
            return
        for _ in range(_MAX_DEMUX_RETRIES):
            try:
                for packet in self._container.demux(self._stream):
                    yield packet, _decode_packet(packet)
                return
            except BlockingIOError:  # The demuxer is still searching for its next sync word.
                continue
            except av.FFmpegError:
                break
        self._timeline.is_interrupted = True

    def _get_declared_seconds(self) -> float | None:
        """The duration in the header, unless it is an estimate or may be another track's."""
        is_estimate = self._is_elementary and b"Xing" not in self._content[:64]
        if is_estimate or len(self._container.streams) > 1 or not self._container.duration:
            return None
        return self._container.duration / av.time_base


def _decode_packet(packet: av.Packet) -> list[av.AudioFrame] | None:
    """Return None for a damaged packet."""
    try:
        return packet.decode()
    except av.FFmpegError:
        return None


def _get_frame_format(item: av.AudioFrame | Gap) -> tuple[str, str, int] | None:
    if isinstance(item, Gap):
        return None
    return item.format.name, item.layout.name, item.sample_rate
