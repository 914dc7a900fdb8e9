"""A recipe: everything that decides what `train` makes, as TOML. `config.py` lists the keys."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Any, Self

from pydantic import field_validator

from spikelens.datasets.synthesis import SynthesisConfig
from spikelens.errors import SpikeLensError
from spikelens.frontend.encoder import FrontEndConfig
from spikelens.labels import SILENCE, UNKNOWN, normalize_word
from spikelens.network import NetworkConfig
from spikelens.settings import Settings, format_validation_error
from spikelens.training.config import (
    AugmentationConfig,
    CalibrationConfig,
    DistillationConfig,
    FoldersConfig,
    MixConfig,
    ScheduleConfig,
)

RECIPE_DIRECTORY = Path(__file__).parent / "recipes"


class Recipe(Settings):
    title: str = ""
    words: tuple[str, ...] = ()  # The keywords. If it is empty, every subdirectory is one.
    folders: FoldersConfig = FoldersConfig()
    synthesis: SynthesisConfig | None = None
    front_end: FrontEndConfig = FrontEndConfig()
    network: NetworkConfig = NetworkConfig()
    mix: MixConfig = MixConfig()
    augmentation: AugmentationConfig = AugmentationConfig()
    teacher: DistillationConfig = DistillationConfig()
    schedule: ScheduleConfig = ScheduleConfig()
    calibration: CalibrationConfig = CalibrationConfig()

    @field_validator("words")
    @classmethod
    def _validate_words(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        counts = Counter(map(normalize_word, words))
        for word, count in counts.items():
            if word in ("", UNKNOWN, SILENCE):
                raise ValueError(f"{word!r} cannot be a keyword")
            if count > 1:
                raise ValueError(f"{word!r} is listed {count} times")
        return words

    def list_prune_fractions(self) -> tuple[float, ...]:
        """Return `schedule.prune` for each hidden module."""
        prune, module_count = self.schedule.prune, len(self.network.junctions) + 1
        fractions = prune if isinstance(prune, tuple) else (prune,) * module_count
        if len(fractions) != module_count:
            raise SpikeLensError(
                f"schedule.prune has {len(fractions)} values, but the network has "
                f"{module_count} hidden modules."
            )
        return fractions

    def with_overrides(self, **overrides: Any) -> Self:
        """Return a copy with some keys replaced, as in `with_overrides(schedule={"seed": 1})`."""
        try:
            return self.model_validate(merge_tables(self.model_dump(exclude_unset=True), overrides))
        except ValueError as error:
            raise SpikeLensError(f"Invalid setting ({format_validation_error(error)}).") from error

    def dump_without_local_paths(self) -> dict[str, Any]:
        """Return the recipe for a checkpoint, with each absolute path cut to its last part."""
        fields = self.model_dump(mode="json")
        return fields | {
            table: _remove_local_paths(fields[table])
            for table in ("folders", "synthesis", "teacher")
        }


def list_recipes() -> list[str]:
    return sorted(path.stem for path in RECIPE_DIRECTORY.glob("*.toml"))


def read_recipe(name: str | Path) -> Recipe:
    """Read a shipped recipe by name, or a TOML file."""
    try:
        return Recipe.model_validate(_read_fields(name))
    except (OSError, ValueError) as error:
        reason = format_validation_error(error) if isinstance(error, ValueError) else error.strerror
        raise SpikeLensError(f"The recipe {str(name)!r} cannot be used ({reason}).") from error


def merge_tables(base: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """Return `base` with the keys of each table of `overrides`. A key's value is replaced whole."""
    merged = base | overrides
    for key, value in overrides.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = base[key] | value
    return merged


def _read_fields(name: str | Path) -> dict[str, Any]:
    names = list_recipes()
    if name in names and Path(name).is_file():
        raise ValueError(f"it names both a shipped recipe and a file; write ./{name} for the file")
    path = RECIPE_DIRECTORY / f"{name}.toml" if name in names else Path(name)
    if not path.is_file():
        raise ValueError(f"name a TOML file or one of: {', '.join(names)}")
    return _parse_recipe_file(path)


def _parse_recipe_file(path: Path) -> dict[str, Any]:
    fields = tomllib.loads(path.read_text("utf-8-sig"))
    if not fields:
        raise ValueError("it has no keys")
    base_name = fields.pop("extends", None)
    if base_name is None:
        return fields
    if base_name not in list_recipes():
        raise ValueError(f"extends: {base_name!r} is not one of {', '.join(list_recipes())}")
    return merge_tables(_parse_recipe_file(RECIPE_DIRECTORY / f"{base_name}.toml"), fields)


def _remove_local_paths(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _remove_local_paths(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_remove_local_paths(item) for item in value]
    if isinstance(value, str) and Path(value).is_absolute():
        return Path(value).name
    return value
