"""Publishes a model's or a dataset's folder on the Hub, in one commit."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from httpx2 import HTTPError
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, RepoUrl, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import validate_repo_id

from toda_hf import __version__
from toda_hf.data.errors import TodaError
from toda_hf.hub.contents import Contents, SaveAfresh, contents_of

logger = logging.getLogger(__name__)

FIRST_FILES = {".gitattributes"}  # what the Hub puts in every new repository
MAX_REASON = 500  # characters


def push(folder: Path, repo_id: str, private: bool, save_afresh: SaveAfresh) -> str:
    """Create or update a repository on the Hub, and return its address. A failed push changes nothing.

    Args:
        folder: A trained model or a built dataset.
        repo_id: The repository, as `account/name`, or as `name` under the account that is logged in.
        private: Whether a new repository is private. An existing one keeps its visibility.
        save_afresh: Saves a model again with this release's code.
    """
    account = check_access(repo_id)
    full_id = repo_id if "/" in repo_id else f"{account}/{repo_id}"
    api = HfApi()
    with TemporaryDirectory() as scratch:
        contents = contents_of(folder, private, Path(scratch), save_afresh)
        kind = contents.repo_type
        with _explained(repo_id, account), _repository(api, full_id, kind, private) as repo:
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
    """Return the size in bytes of each file that `push` would send. It needs no token and no network."""
    _check_name(repo_id)
    with TemporaryDirectory() as scratch:
        files = contents_of(folder, private, Path(scratch), save_afresh).files
        return {name: path.stat().st_size for name, path in files.items()}


def check_access(repo_id: str) -> str:
    """Return the account that is logged in, or raise a `TodaError` if a push is sure to fail."""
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


@contextmanager
def _repository(api: HfApi, repo_id: str, kind: str, private: bool) -> Iterator[RepoUrl]:
    """Yield the repository. If it had to be made and the block fails, remove it again while it is empty."""
    is_new = not api.repo_exists(repo_id, repo_type=kind)
    # Without `exist_ok`, success proves that this very call made it.
    repo = api.create_repo(repo_id, repo_type=kind, private=private, exist_ok=not is_new)
    try:
        yield repo
    except BaseException:
        try:
            # The commit may have arrived though its answer did not.
            if is_new and set(api.list_repo_files(repo.repo_id, repo_type=kind)) <= FIRST_FILES:
                api.delete_repo(repo.repo_id, repo_type=kind)
        except HTTPError:
            logger.warning("Could not remove %s, which this push made. It may be empty.", repo.repo_id)
        raise


def _operations(contents: Contents, remote: list[str]) -> list[CommitOperationAdd | CommitOperationDelete]:
    """Return the steps of a commit that adds the contents, and deletes the stale files of an earlier push."""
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
        raise TodaError(_explanation(error, repo_id, account)) from None


def _explanation(error: BaseException, repo_id: str, account: str) -> str:
    """Return what went wrong, in the Hub's own words where it gave any."""
    # The client wraps a failed upload in a RuntimeError, and a rejected card in a ValueError.
    cause = next((own for own in (error, error.__cause__) if isinstance(own, HTTPError)), error)
    failed = f"Could not push {repo_id} to the Hub"
    if not isinstance(cause, HfHubHTTPError):
        advice = " Check the network, and try again." if isinstance(cause, HTTPError) else ""
        return f"{failed}: {_quoted(str(cause) or type(cause).__name__)}.{advice}"
    status = cause.response.status_code
    reason = f" The Hub says: {_quoted(cause.server_message)}." if cause.server_message else ""
    if status == 401:
        return f"The Hub refused the token. Run `hf auth login` with a current one.{reason}"
    if status == 403:
        return f"{account} may not write to {repo_id}." + (
            reason or " Check the name, and the token's rights."
        )
    advice = " Try again later." if status == 429 or status >= 500 else ""
    return f"{failed}: it answered with status {status}.{reason}{advice}"


def _quoted(reason: str) -> str:
    """Return a server's or a library's words on one line, with the token blanked out."""
    token = get_token()
    return " ".join((reason.replace(token, "***") if token else reason).split())[:MAX_REASON].rstrip(".")
