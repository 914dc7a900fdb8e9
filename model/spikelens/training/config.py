"""The tables and keys of a recipe, with their defaults."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from spikelens.calibration import DEFAULT_PRIORS
from spikelens.labels import SILENCE, UNKNOWN
from spikelens.settings import Settings

CONVOLUTIONAL_TEACHER = "convolutional"

Probability = Annotated[float, Field(ge=0, le=1)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
Weight = Annotated[float, Field(ge=0)]
Speeds = tuple[Annotated[float, Field(ge=0.5, le=2)], ...]


class WordSource(Settings):
    """A further directory of words, and its sampling weights, on the scale of `MixConfig`."""

    path: str
    keywords: Weight = 0
    other_words: Weight = 0


class FoldersConfig(Settings):
    """Further audio. Paths are relative to the directory that is trained on."""

    noise: tuple[str, ...] = ()
    rooms: tuple[str, ...] = ()  # Impulse responses.
    speech: tuple[str, ...] = ()  # Sentences, which train `unknown` and make babble.
    words: tuple[WordSource, ...] = ()


class MixConfig(Settings):
    """The sampling weight of each kind of clip. Kinds that have no clips are left out."""

    keywords: float = Field(0.62, gt=0)
    other_words: Weight = 0.10
    synthetic_keywords: Weight = 0.06
    synthetic_words: Weight = 0.13
    speech: Weight = 0.035
    silence: Weight = 0.055  # At 0 there is no `silence` class.


class AugmentationConfig(Settings):
    """Probabilities are per clip, at full strength. Nearly half of the clips get less."""

    rerecorded: Probability = 0.225  # A measured room from `folders.rooms`, else a simulated one.
    reverberation: Probability = 0.225  # A simulated room.
    noise: Probability = 0.55  # Recorded noise or babble.
    noise_db: tuple[float, float] = (1, 28)  # Its signal-to-noise ratio.
    noise_speeds: Speeds = ()  # The noise is also used at these speeds.
    speech_speeds: Speeds = ()  # So is `folders.speech`.
    hiss: Probability = 0.55
    rumble: Probability = 0.1
    overload: Probability = 0.17
    quantization: Probability = 0.05
    stretch: float = Field(0.42, ge=0, le=0.5)  # The largest change of log tempo.
    half_speed: Probability = 0.06  # A tempo of 0.47 to 0.66.
    warp: float = Field(0.15, ge=0, le=0.3)  # The largest change of log frequency.
    noise_suppression: Probability = 0.3
    equaliser_db: float = Field(3, ge=0, le=12)
    narrowband: Probability = 0.33
    high_pass: Probability = 0.4
    gate: Probability = 0.2
    gain_control: Probability = 0.2
    lost_fricatives: Probability = 0.2
    clicks: Probability = 0.08
    trimmed: Probability = 0.25  # The recording starts or ends close to the word.
    masked: Probability = 0.25  # A few bands or frames are missing.
    contrast: float = Field(0.17, ge=0, le=0.5)  # The largest change in the scale of decibels.

    @model_validator(mode="after")
    def _validate_noise_range(self) -> Self:
        low, high = self.noise_db
        if not -60 <= low <= high <= 120:
            raise ValueError(f"noise_db must be [low, high] within -60 and 120, got {[low, high]}")
        return self


class DistillationConfig(Settings):
    """A conventional network that is trained first, and the losses for imitating it."""

    epochs: int = Field(0, ge=0)  # At 0 there is no teacher.
    model: str = CONVOLUTIONAL_TEACHER  # Or a Whisper model's name or directory.
    blocks: int = Field(0, ge=0, le=8)  # The convolutional teacher's blocks along frequency.
    # A teacher trained for this long on real speech alone drops unrecognisable synthetic keywords.
    filter_epochs: int = Field(0, ge=0)
    candidates: int = Field(1, ge=1, le=8)  # Clips scored for each one that the student gets.
    temperature: float = Field(2, gt=0)
    labels: Probability = 0.1  # The weight of the true labels; the teacher's logits get the rest.
    middle: Weight = 8  # The weight of its middle layer, step by step.
    last: Weight = 3  # The weight of its last layer, averaged over time.


class ScheduleConfig(Settings):
    seed: int = Field(0, ge=0, lt=2**63)
    epochs: int = Field(15, ge=1)  # Each is as many clips as the directory has, or 20 batches.
    batch: int = Field(128, ge=2, le=8192)
    optimizer: Literal["muon", "adamw"] = "muon"  # For the hidden modules' weights.
    learning_rate: float = Field(0.012, gt=0, le=1)  # Of the hidden modules' weights.
    readout_rate: float = Field(0.02, gt=0, le=1)  # Of the readout, and of batch norm.
    delay_rate: float = Field(0.15, ge=0, le=10)  # In steps of delay.
    weight_decay: Weight = 0.1
    dropout: Fraction = 0
    smoothing: Fraction = 0.1
    initial_delay: int = Field(8, ge=0)  # The first module's delays start below this many steps.
    sigma: float = Field(3, gt=0, le=100)  # The delays' initial width, in steps.
    settle: Probability = 0.75  # The fraction of training after which delays are whole steps.
    # The fraction of synapses to remove: one value, or one for each hidden module.
    prune: Fraction | tuple[Fraction, ...] = 0
    merge: bool = False  # Whether a pair's synapses that settle on one delay become one synapse.
    energy_uj: float | None = Field(None, gt=0)  # Mean network energy above this is a loss.
    max_offset: float | None = None  # The limit on each neuron's current when it has no input.

    @model_validator(mode="after")
    def _validate_weight_decay(self) -> Self:
        rate = max(self.learning_rate, self.readout_rate)
        if rate * self.weight_decay >= 1:
            raise ValueError(
                f"a rate of {rate} times weight_decay = {self.weight_decay} must be below 1, "
                "or each step erases the weights"
            )
        return self


class CalibrationConfig(Settings):
    """The fraction of the input, in use, that is expected to be each label."""

    unknown: float = Field(DEFAULT_PRIORS[UNKNOWN], gt=0, lt=0.5)
    silence: float = Field(DEFAULT_PRIORS[SILENCE], gt=0, lt=0.5)
