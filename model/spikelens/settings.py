"""The base class of every configuration that a recipe or a checkpoint stores."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Settings(BaseModel):
    """An immutable configuration that rejects unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def format_validation_error(error: ValueError) -> str:
    """Return the first problem in `error` as "key: message"."""
    if not isinstance(error, ValidationError):
        return str(error)
    problem = error.errors()[0]
    key = ".".join(map(str, problem["loc"]))
    return f"{key}: {problem['msg']}" if key else problem["msg"]
