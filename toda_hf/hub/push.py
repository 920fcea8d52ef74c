"""Publishes a model's or a dataset's folder on the Hub, in one commit."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from httpx2 import HTTPError
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import validate_repo_id

from toda_hf import __version__
from toda_hf.data.errors import TodaError, first_line
from toda_hf.hub.contents import Contents, SaveAfresh, contents_of

logger = logging.getLogger(__name__)


def push(folder: Path, repo_id: str, private: bool, save_afresh: SaveAfresh) -> str:
    """Create or update the repository, and give its address."""
    account = check_access(repo_id)
    api = HfApi()
    with TemporaryDirectory() as scratch:
        contents = contents_of(folder, private, Path(scratch), save_afresh)
        kind = contents.repo_type
        with _explained(repo_id, account):
            repo = api.create_repo(repo_id, repo_type=kind, private=private, exist_ok=True)
            is_private = api.repo_info(repo.repo_id, repo_type=kind).private
            if private and not is_private:
                raise TodaError(f"{repo.repo_id} exists and is public. Make it private, or name another.")
            api.create_commit(
                repo.repo_id,
                _operations(contents, api.list_repo_files(repo.repo_id, repo_type=kind)),
                repo_type=kind,
                commit_message=f"Upload the {kind} with toda {__version__}",
            )
    if is_private and not private:
        logger.info("%s was private, and stays so.", repo.repo_id)
    return str(repo)


def rehearse(folder: Path, repo_id: str, private: bool, save_afresh: SaveAfresh) -> dict[str, int]:
    """The files that `push` would send, with their sizes in bytes. It needs no token and no network."""
    _check_name(repo_id)
    with TemporaryDirectory() as scratch:
        files = contents_of(folder, private, Path(scratch), save_afresh).files
        return {name: path.stat().st_size for name, path in files.items()}


def check_access(repo_id: str) -> str:
    """The account that is logged in. Raises if a push is sure to fail."""
    _check_name(repo_id)
    token = get_token()
    if token is None:
        raise TodaError("No token for the Hub. Run `hf auth login`, or set HF_TOKEN, and try again.")
    if not (token.isascii() and token.isprintable()):  # the client's own error would quote it
        raise TodaError("The token for the Hub holds a character that no token has. Copy it again.")
    with _explained(repo_id, "The token"):
        return HfApi().whoami()["name"]


def _check_name(repo_id: str) -> None:
    try:
        validate_repo_id(repo_id)
    except HFValidationError:
        raise TodaError(f"{repo_id!r} is not a repository's id. Write it as account/name.") from None


def _operations(contents: Contents, remote: list[str]) -> list[CommitOperationAdd | CommitOperationDelete]:
    stale = [
        name
        for name in remote
        if name not in contents.files and any(fnmatchcase(name, pattern) for pattern in contents.replaces)
    ]
    return [
        *(CommitOperationDelete(name) for name in stale),
        *(CommitOperationAdd(name, path) for name, path in contents.files.items()),
    ]


@contextmanager
def _explained(repo_id: str, account: str) -> Iterator[None]:
    """Turn the client's errors into one line. They are not chained, because one may quote the token."""
    try:
        yield
    except TodaError:
        raise
    except OfflineModeIsEnabled:
        raise TodaError("HF_HUB_OFFLINE is set, so the Hub is out of reach. Unset it to push.") from None
    except (HTTPError, RuntimeError, ValueError) as error:
        cause = error.__cause__ if isinstance(error, RuntimeError) and error.__cause__ else error
        status = cause.response.status_code if isinstance(cause, HfHubHTTPError) else None
        if status == 401:
            message = "The Hub refused the token. Run `hf auth login` with a current one."
        elif status == 403:
            message = f"{account} may not write to {repo_id}. Check the name, and that the token can write."
        else:
            reason = f"it answered with status {status}" if status else first_line(cause)
            message = f"Could not push {repo_id} to the Hub: {reason}. Check the network, and try again."
        raise TodaError(message) from None
