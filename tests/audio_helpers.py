"""Audio files for tests, made with PyAV from the shipped examples."""

import io

import av
import numpy as np
from scipy.signal import butter, resample_poly, sosfilt

from spikelens.examples import example_path
from spikelens.frontend.decoding import decode_audio

SAMPLE_RATE = 16_000


def load_example(name):
    return decode_audio(example_path(name))


def generate_silence(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def generate_white_noise(seconds, level=0.002, seed=0):
    return (
        np.random.default_rng(seed)
        .normal(0, level, round(seconds * SAMPLE_RATE))
        .astype(np.float32)
    )


def generate_tone(frequency, seconds, amplitude=0.4):
    phase = 2 * np.pi * frequency * np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    return (amplitude * np.sin(phase)).astype(np.float32)


def trim_silence(samples):
    """Keep the span within 30 dB of the peak power and at least 6 dB above the noise floor."""
    power = np.convolve(np.square(samples), np.ones(320) / 320, "same")
    threshold = min(max(power.max() / 1000, np.quantile(power, 0.15) * 4), power.max() / 2)
    loud_indices = np.flatnonzero(power >= threshold)
    return samples[loud_indices[0] : loud_indices[-1] + 1]


def concatenate_examples(*names):
    return np.concatenate(
        [part for name in names for part in (load_example(name), generate_silence(0.5))]
    )


def encode_audio(
    samples, container="wav", codec="pcm_s16le", rate=SAMPLE_RATE, options=None, video=False
):
    """16 kHz samples, mono or (2, n), as the bytes of a file at `rate`."""
    channels = np.atleast_2d(samples)
    if rate != SAMPLE_RATE:
        channels = resample_poly(channels, rate, SAMPLE_RATE, axis=1)
    layout = "mono" if len(channels) == 1 else "stereo"
    file = io.BytesIO()
    with av.open(file, "w", format=container, options=options) as output:
        video_stream = video and output.add_stream("mpeg4", rate=1, width=32, height=32)
        if codec:
            stream = output.add_stream(codec, rate=rate, layout=layout)
            stream.codec_context.bit_rate = 64_000
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(channels, "f4"), "fltp", layout)
            frame.sample_rate, frame.pts = rate, 0
            output.mux(stream.encode(frame) + stream.encode(None))
        if video_stream:
            black = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            output.mux(video_stream.encode(black) + video_stream.encode(None))
    return file.getvalue()


def pad_to_offset(samples, offset):
    return np.concatenate(
        [
            generate_silence(offset),
            samples,
            generate_silence(max(5 - offset - len(samples) / SAMPLE_RATE, 0)),
        ]
    )


def encode_fragmented_mp4(samples):
    fragmented = {"movflags": "frag_keyframe+empty_moov+default_base_moof"}
    return encode_audio(samples, "mp4", "aac", 48_000, fragmented)


# Forms of one word that must all give the same keyword.
AUDIO_TRANSFORMS = {
    "44.1 kHz": lambda x: encode_audio(x, rate=44_100),
    "48 kHz": lambda x: encode_audio(x, rate=48_000),
    "at 0 s of 5": lambda x: encode_audio(pad_to_offset(x, 0)),
    "at 1.5 s of 5": lambda x: encode_audio(pad_to_offset(x, 1.5)),
    "at 4 s of 5": lambda x: encode_audio(pad_to_offset(x, 4)),
    "unsigned 8-bit": lambda x: encode_audio(x, codec="pcm_u8"),
    "24-bit": lambda x: encode_audio(x, codec="pcm_s24le"),
    "float": lambda x: encode_audio(x, codec="pcm_f32le"),
    "30 dB quieter": lambda x: encode_audio(x * 10**-1.5),
    "DC offset": lambda x: encode_audio(x * 0.8 + 0.15),
    "right channel only": lambda x: encode_audio(np.stack([0 * x, x])),
    "Safari's fragmented MP4": encode_fragmented_mp4,
}

# File name: container, codec and sample rate, as people's devices save them.
AUDIO_FORMATS = {
    "voice memo.m4a": ("ipod", "aac", 44_100),
    "whatsapp.opus": ("ogg", "libopus", 48_000),
    "browser.webm": ("webm", "libopus", 48_000),
    "café olé.MP3": ("mp3", "libmp3lame", 44_100),
    "lossless.flac": ("flac", "flac", 22_050),
    "mac.aiff": ("aiff", "pcm_s16be", 44_100),
    "windows.wma": ("asf", "wmav2", 44_100),
    "telephone.WAV": ("wav", "pcm_mulaw", 8_000),
    "really aac.wav": ("adts", "aac", 48_000),
    "video.mp4": ("mp4", "aac", 48_000, None, True),
}


def add_at_20_db(samples, interference):
    return samples + interference * samples.std() / interference.std() * 10


def add_rumble(samples):
    noise = generate_white_noise(len(samples) / SAMPLE_RATE, seed=int(np.abs(samples).argmax()))
    return add_at_20_db(samples, sosfilt(butter(4, 120, fs=SAMPLE_RATE, output="sos"), noise))


def add_hum(samples):
    return add_at_20_db(samples, generate_tone(60, len(samples) / SAMPLE_RATE))


def prepend_beep(samples):
    return np.concatenate([generate_tone(1000, 0.2), generate_silence(0.2), trim_silence(samples)])


def halve_tempo(samples):
    from librosa.effects import time_stretch  # Slow to import.

    return time_stretch(samples, rate=0.5, n_fft=512)


DISTORTIONS = {
    "A 0.2 s beep, 0.2 s before the word": prepend_beep,
    "Rumble below 120 Hz, 20 dB above the word": add_rumble,
    "Hum at 60 Hz, 20 dB above the word": add_hum,
    "Half speed": halve_tempo,
}
