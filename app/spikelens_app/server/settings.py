"""What the operator configures."""

from dataclasses import dataclass, field

from spikelens import Limits


@dataclass(frozen=True)
class ServerSettings:
    model: str | None  # a pretrained model's name, a checkpoint's path, or None for the default
    limits: Limits
    root_path: str  # see `normalize_root_path`
    memory_megabytes: float  # for the bodies of all requests in progress
    password: str = field(repr=False)  # empty for none


def normalize_root_path(root_path: str) -> str:
    """Return `root_path` as ASGI defines it: a leading slash and no trailing one, or empty.

    >>> [normalize_root_path(path) for path in ("demo", "/class/demo/", "/")]
    ['/demo', '/class/demo', '']
    """
    return f"/{root_path.strip('/')}".rstrip("/")
