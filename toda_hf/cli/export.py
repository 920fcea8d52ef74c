"""The command `toda export`, which writes a tagger as ONNX."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from toda_hf.cli.options import ModelOption, RevisionOption

logger = logging.getLogger(__name__)


def export(
    model: ModelOption = None,
    revision: RevisionOption = None,
    out: Annotated[Path, typer.Option("-o", "--out", help="The folder to write.")] = Path("onnx"),
    fp32: Annotated[bool, typer.Option("--fp32", help="Keep full precision, in place of 8 bits.")] = False,
) -> None:
    """Write a tagger as ONNX, with its tokenizer and labels, for programs without toda."""
    from toda_hf.ready_models import BUNDLED, locate
    from toda_hf.runtime.onnx.export import ONNX_FILE, export_onnx
    from toda_hf.runtime.onnx.saved import SavedTagger

    saved = SavedTagger(locate(model or BUNDLED, revision), revision)
    export_onnx(saved, out, quantised=not fp32)
    logger.info("Wrote %s", out / ONNX_FILE)
