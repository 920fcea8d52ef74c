"""The command `toda push`, which publishes a model or a dataset."""

import logging
from pathlib import Path
from typing import Annotated

import typer

logger = logging.getLogger(__name__)


def push(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A trained model or a built dataset.")],
    repo_id: Annotated[str, typer.Argument(metavar="REPO_ID", help="Its place on the Hub: account/name.")],
    private: Annotated[bool, typer.Option("--private", help="Make a private repository.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the files, and send nothing.")] = False,
) -> None:
    """Publish a model or a dataset on the Hugging Face Hub, in one commit.

    Log in first with `hf auth login`. Without --private, corpora whose terms do not allow a public copy are
    left out of a dataset.
    """
    from toda_hf.hub import push as hub
    from toda_hf.ready_models import BUNDLED, NAMES, locate
    from toda_hf.runtime.checkpoint import save_afresh

    if str(folder) in (BUNDLED, *NAMES) and not folder.is_dir():
        folder = Path(locate(str(folder)))
    if not dry_run:
        print(hub.push(folder, repo_id, private, save_afresh))
        return
    sizes = hub.rehearse(folder, repo_id, private, save_afresh)
    for name, size in sizes.items():
        print(f"{size:>13,}  {name}")
    logger.info("A push would send these %d files to %s. Nothing was sent.", len(sizes), repo_id)
