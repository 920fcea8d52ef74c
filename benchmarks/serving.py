"""Times `toda serve` under 32 clients against the same model in process, on SGD's test dialogues.

    python benchmarks/serving.py --data toda

Whole conversations, one to a request, are set against one call of `Tagger.tag` for them all. Live ones, a
turn to a request, are set against `Session.add`. The clients run on the server's machine, and so take some of
its time. Each round has other dialogues, so neither side gains from having seen them.

On a busy machine the side with more threads gets more time, so the ratio is also given per second of CPU.
"""

import json
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import Any

import psutil
import typer

from toda_hf import Tagger
from toda_hf.console import reporting
from toda_hf.corpora.loading import load_split, read_rows
from toda_hf.data.errors import TodaError
from toda_hf.runtime.onnx.runner import cores

Turns = list[dict[str, Any]]

RESULTS = Path(__file__).with_name("results") / "serving.json"
CLIENTS = 32
ROUNDS = 3  # each times both sides once, so that a slow spell of the machine hits both


@contextmanager
def running_server(model: str) -> Iterator[tuple[int, psutil.Process]]:
    """Run the command on a free port, and give that port and the process."""
    command = [sys.executable, "-c", "from toda_hf.cli import main; main()", "serve", "--port=0"]
    with subprocess.Popen([*command, f"--model={model}"], stderr=subprocess.PIPE, text=True) as server:
        try:
            said = server.stderr.readline() if server.stderr else ""
            if not (address := re.search(r"http://127\.0\.0\.1:(\d+)", said)):
                raise TodaError(f"The server did not start: {said}")
            yield int(address[1]), psutil.Process(server.pid)
        finally:
            server.terminate()


def ask_server(port: int, live: bool, dialogues: list[Turns]) -> Turns:
    """Return the turns as the server tags them. Any request that fails ends the benchmark."""
    waiting = iter(list(enumerate(dialogues)))
    tagged: dict[int, Turns] = {}

    def client(_: int) -> None:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            for number, turns in waiting:
                tagged[number], session = [], "new" if live else None
                for sent in [[turn] for turn in turns] if live else [turns]:
                    connection.request(
                        "POST", "/tag", json.dumps({"turns": sent, "session": session}).encode()
                    )
                    response = connection.getresponse()
                    reply = json.load(response)
                    if response.status != 200:
                        raise TodaError(f"A request failed with {response.status}: {reply}")
                    tagged[number] += reply["turns"]
                    session = reply.get("session")

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))
    return [turn for number in sorted(tagged) for turn in tagged[number]]


def ask_in_process(tagger: Tagger, live: bool, dialogues: list[Turns]) -> Turns:
    """Return the turns as `Tagger.tag` tags them all at once, or as sessions do one by one."""
    if not live:
        return tagger.tag([turn for turns in dialogues for turn in turns])
    return [tagged for turns in dialogues for tagged in map(tagger.session().add, turns)]


def race(
    sides: list[tuple[Callable[[list[Turns]], Turns], psutil.Process]], dialogues: list[Turns]
) -> dict[str, float]:
    """Return the median speeds of the library and of the server, and how far their answers differ."""
    speeds: list[list[float]] = [[], []]
    answers: list[Turns] = [[], []]
    cpu_seconds = [0.0, 0.0]
    for number in range(ROUNDS):
        for side, (ask, process) in enumerate(sides):
            started, spent = time.perf_counter(), sum(process.cpu_times()[:2])
            tagged = ask(dialogues[number::ROUNDS])
            speeds[side].append(len(tagged) / (time.perf_counter() - started))
            cpu_seconds[side] += sum(process.cpu_times()[:2]) - spent
            answers[side] += tagged
    pairs = list(zip(*answers, strict=True))
    return {
        "turns": len(pairs),
        "in_process_turns_a_second": round(median(speeds[0])),
        "served_turns_a_second": round(median(speeds[1])),
        "ratio": round(median(served / direct for direct, served in zip(*speeds, strict=True)), 2),
        "ratio_per_cpu_second": round(cpu_seconds[0] / cpu_seconds[1], 2),
        "turns_with_other_tags": sum(
            any(a.get(key) != b.get(key) for key in ("acts", "signals")) for a, b in pairs
        ),
        "largest_score_gap": round(
            max(abs(a["scores"][k] - b["scores"][k]) for a, b in pairs for k in a["scores"]), 4
        ),
    }


def main(data: str = "toda", model: str = "bundled", dialogues: int = 300, out: Path = RESULTS) -> None:
    """Print the figures, and write them to a file. A quarter of the dialogues are live."""
    with reporting():
        everything = read_rows(load_split(data, "sgd-universal", "test"))
        chosen = [
            [{key: turn[key] for key in ("dialogue_id", "speaker", "text")} for turn in turns]
            for turns in everything[:: max(len(everything) // dialogues, 1)][:dialogues]
        ]
        parts = {"conversations": [own for at, own in enumerate(chosen) if at % 4], "live": chosen[::4]}
        hardware = f"{platform.machine()}, {cores()} thread(s)"
        figures: dict[str, object] = {"hardware": hardware, "clients": CLIENTS}
        tagger = Tagger(model)
        with running_server(model) as (port, server):
            for name, own in parts.items():
                live = name == "live"
                direct, served = partial(ask_in_process, tagger, live), partial(ask_server, port, live)
                figures[name] = race([(direct, psutil.Process()), (served, server)], own)
        out.write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")
        print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    typer.run(main)
