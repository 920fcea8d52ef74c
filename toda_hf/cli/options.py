"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from toda_hf.logs.layout import KEYS, make_layout
from toda_hf.outputs import check_own

LogsArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="CSV, Excel, Parquet, JSON or transcripts; folders of them; - for standard input.",
    ),
]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model", help="A folder, a Hub id, `fast` or `multilingual`. The default is the bundled model."
    ),
]
RevisionOption = Annotated[str | None, typer.Option(help="A branch, tag or commit of a model on the Hub.")]
ThresholdOption = Annotated[
    float | None, typer.Option(help="Give each act that scores this or more. [default: the model's, 0.5]")
]
BackendOption = Annotated[
    str, typer.Option(metavar="NAME", help="auto, onnx (8-bit, on the CPU), onnx-fp32 or torch.")
]
DeviceOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Such as cpu or cuda:1. [default: a GPU if there is one]")
]
TableOption = Annotated[
    Path | None, typer.Option("-o", "--out", help="A .csv, .tsv, .xlsx, .parquet, .json or .jsonl to write.")
]
NestedOption = Annotated[bool, typer.Option("--nested", help="Keep a nested log in its own shape.")]
PrefixOption = Annotated[str, typer.Option(help="Put this before the names of the added columns.")]
VerbatimOption = Annotated[
    bool, typer.Option("--verbatim", help="In CSV, put no apostrophe before what looks like a formula.")
]
MaskOption = Annotated[
    bool, typer.Option("--mask", help="Replace names, emails, numbers and links by placeholders.")
]

LAYOUT_OPTIONS: dict[str, tuple[Any, str]] = {
    "format": (str | None, "The kind of export, such as rasa, or table. [default: by its structure]"),
    "text_column": (str | None, "The column with the messages."),
    "speaker_column": (str | None, "The column that says who speaks."),
    "user_column": (str | None, "Where a row holds both sides, the column with the customer's words."),
    "agent_column": (str | None, "Where a row holds both sides, the column with the agent's words."),
    "id_column": (str | None, "The column that tells conversations apart."),
    "time_column": (str | None, "Order each conversation by this column, not by its rows."),
    "dates": (str | None, "day-first or month-first, for dates such as 03/04/2025."),
    "labels_column": (str | None, "The column with true labels."),
    "state_column": (str | None, "The column with true dialogue states."),
    "user": (list[str] | None, "A speaker who is the customer. Repeat it for several."),
    "agent": (list[str] | None, "A speaker who is the agent. Repeat it for several."),
    "skip": (list[str] | None, "A speaker whose rows are not turns."),
    "sheet": (str | None, "The sheet of an Excel workbook."),
    "encoding": (str | None, "The encoding of a text file. [default: utf-8]"),
}


def check_default_output(context: typer.Context, out: Path, mark: bytes) -> None:
    """Raise a `TodaError` if `-o` was left out, and a file without toda's `mark` has the default name."""
    source = context.get_parameter_source("out")
    if source is not None and source.name == "DEFAULT":
        check_own(out, mark, "Name the output with -o.")


def reads_logs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags that describe a log, and hand them to it as its `layout`."""

    @wraps(command)
    def with_flags(**arguments: object) -> None:
        command(layout=make_layout({key: arguments.pop(key) for key in KEYS}), **arguments)

    signature = inspect.signature(command)
    own = [parameter for name, parameter in signature.parameters.items() if name != "layout"]
    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind, typer.Option(metavar="NAME", help=meaning)],
        )
        for name, (kind, meaning) in LAYOUT_OPTIONS.items()
    ]
    with_flags.__signature__ = signature.replace(parameters=own + flags)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in own + flags}
    return with_flags
