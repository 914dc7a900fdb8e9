"""Downloads from huggingface.co."""

from pathlib import Path

from huggingface_hub import constants, hf_hub_download
from huggingface_hub.errors import HfHubHTTPError

from spikelens.errors import SpikeLensError

_MAX_TIMEOUT_SECONDS = 86_400


def limit_timeout() -> None:
    """An HF_HUB_ETAG_TIMEOUT of over 24 days overflows epoll's when the client reconnects."""
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _MAX_TIMEOUT_SECONDS)


def download_file(repository: str, file_name: str, advice: str = "") -> Path:
    """Return the path of the file in the local cache. `advice` ends the message if it fails."""
    limit_timeout()
    try:
        return Path(hf_hub_download(repository, file_name))
    except (HfHubHTTPError, OSError) as error:
        raise SpikeLensError(
            f"Cannot download {file_name} of {repository} from huggingface.co "
            f"({type(error).__name__}).{advice}"
        ) from error
