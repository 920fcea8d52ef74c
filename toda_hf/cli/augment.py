"""The command `toda augment`, which enlarges a training split."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from toda_hf.data.errors import TodaError

logger = logging.getLogger(__name__)


def augment(
    config: Annotated[str, typer.Option(help="The config whose training split to enlarge.")],
    method: Annotated[
        str, typer.Option(help="entity-replacement, crop, rotate, sequential, paraphrase or translate.")
    ],
    out: Annotated[Path, typer.Option("-o", "--out", help="The new dataset's folder.")],
    data: Annotated[Path, typer.Option(help="The built dataset.")] = Path("toda"),
    level: Annotated[
        str,
        typer.Option(
            metavar="SHARE", help="The share of the dialogues that each give a new one, as 0.25 or 25%."
        ),
    ] = "100%",
    seed: Annotated[int, typer.Option(help="The same seed gives the same dataset.")] = 0,
    model: Annotated[
        list[str] | None,
        typer.Option(help="A model in place of the method's own. Translate takes one, or one for each way."),
    ] = None,
) -> None:
    """Copy a config to another dataset, with new dialogues in its training split."""
    try:
        number = float(level.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        raise TodaError(f"--level should be a share, as 0.25 or 25%, not {level!r}.") from None

    from toda_hf.augment.dataset import write_augmented

    share = number / 100 if "%" in level or number >= 2 else number
    write_augmented(data, config, out, method.lower().replace("_", "-"), share, seed, model or [])
    logger.info("Wrote %s", out)
