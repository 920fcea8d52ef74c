"""The command `toda serve`, which answers other programs' requests."""

import os
from importlib.util import find_spec
from typing import Annotated

import typer

from toda_hf.cli.options import BackendOption, DeviceOption, ModelOption, RevisionOption, ThresholdOption
from toda_hf.cli.trackers import SlotsOption, TrackerOption, load_tracker
from toda_hf.data.errors import TodaError

TOKEN_VARIABLE = "TODA_TOKEN"


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 is every one.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    token: Annotated[
        str | None,
        typer.Option(help=f"Ask every request for this token. [default: the variable {TOKEN_VARIABLE}]"),
    ] = None,
    max_megabytes: Annotated[float, typer.Option(help="Refuse a request that is larger.")] = 4,
    model: ModelOption = None,
    slots: SlotsOption = None,
    tracker: TrackerOption = None,
    revision: RevisionOption = None,
    threshold: ThresholdOption = None,
    backend: BackendOption = "auto",
    device: DeviceOption = None,
) -> None:
    """Tag, review and track conversations over HTTP.

    The routes are POST /tag, /review and /track, and GET /health. The page /docs describes them.
    """
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise TodaError(
            "Serving needs FastAPI and uvicorn. Install them with `pip install 'toda-hf[serve]'`."
        )
    from toda_hf.serve.app import check_settings, create_app
    from toda_hf.serve.server import open_port, run
    from toda_hf.tasks.acts.tagger import Tagger

    # Not typer's `envvar`, which takes an empty variable for none: a secret that failed to load is an error.
    token = os.environ.get(TOKEN_VARIABLE) if token is None else token
    check_settings(token, max_megabytes)
    if not host.strip():
        raise TodaError("--host is empty. Name an address, such as 127.0.0.1.")
    with open_port(host, port) as listener:
        tagger = Tagger(model, revision=revision, threshold=threshold, backend=backend, device=device)
        loaded = load_tracker(tracker, slots, backend, device)
        app = create_app(tagger, loaded, token=token, max_megabytes=max_megabytes)
        run(app, listener, has_token=token is not None)
