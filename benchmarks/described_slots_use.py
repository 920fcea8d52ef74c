"""The parts of `described_slots.py` that use the tracker as a builder of agents would."""

import ast
import json
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import Any

from speed_tagging import seconds

from toda_hf import TodaError, Tracker, TripPy
from toda_hf.corpora.slots.described import read_described
from toda_hf.models.trippy_heads import KEEP
from toda_hf.models.values import normalise
from toda_hf.runtime.onnx.runner import cores

Message = dict[str, Any]

KINDS = {
    "ids": re.compile(r"_id$"),
    "dates": re.compile(r"date"),
    "places": re.compile(r"origin|destination"),
}
SLOTS, DIALOGUES, ROUNDS = 8, 40, 3


def on_tau_bench(model: str, backend: str, checkout: Path) -> dict[str, object]:
    """Compare the state before each call with the call's arguments, where the user typed those.

    The tracker is given the definition of the tool that is about to be called, and the talk so far.
    """
    tools = {tool["function"]["name"]: tool for tool in _tools(checkout / "tau_bench/envs/airline/tools")}
    if not tools:
        raise TodaError(f"{checkout} has no tools. Name a whole checkout of sierra-research/tau-bench.")
    runs = json.loads((checkout / "historical_trajectories/gpt-4o-airline.json").read_bytes())
    tracker = Tracker(model, slots={"name": "a name"}, backend=backend)
    of_tool = cache(lambda name: tracker.with_slots(tools[name]))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for turns, name, arguments in (call for run in runs for call in _next_calls(run["traj"])):
        said = " ".join(turn["text"] for turn in turns if turn["speaker"] == "user")
        wanted = {
            key: (kind, value)
            for key, value in arguments.items()
            for kind, pattern in KINDS.items()
            if pattern.search(key) and isinstance(value, str) and _was_typed(kind, value, said)
        }
        if wanted:
            with warnings.catch_warnings(action="ignore"):  # of the arrays that are left out
                state = of_tool(name).track(turns)[-1]["state"]
            for key, (kind, value) in wanted.items():
                found = state.get(key, "")
                is_right = (
                    _was_typed(kind, value, found)
                    if kind == "dates"
                    else normalise(found) == normalise(value)
                )
                counts[kind]["right" if is_right else "wrong" if found else "empty"] += 1
    return dict(counts)


def _was_typed(kind: str, value: str, text: str) -> bool:
    """Return whether a text has this argument. A call's `2024-05-20` is typed as `May 20th` or the like."""
    forms = [re.escape(value)]
    if kind == "dates":
        day = date.fromisoformat(value)
        forms += [rf"{day:%B} {day.day}(st|nd|rd|th)?", rf"{day.day}(st|nd|rd|th)? (of )?{day:%B}"]
    return bool(re.search(rf"\b({'|'.join(forms)})\b", text))


def _tools(folder: Path) -> Iterator[Message]:
    """Read each tool's definition, which its `get_info` returns as a literal, without running the file."""
    for path in sorted(folder.glob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.FunctionDef) and node.name == "get_info":
                yield from (
                    ast.literal_eval(own.value)
                    for own in node.body
                    if isinstance(own, ast.Return) and own.value
                )


def _next_calls(messages: list[Message]) -> Iterator[tuple[list[Message], str, Message]]:
    """Give each call that directly follows a turn of the user's, with the turns so far."""
    turns: list[Message] = []
    for before, message in zip([{}, *messages], messages, strict=False):
        if message.get("tool_calls") and before.get("role") == "user":
            call = message["tool_calls"][0]["function"]
            yield list(turns), call["name"], json.loads(call["arguments"])
        if message["role"] in ("user", "assistant") and message.get("content"):
            turns.append(
                {"speaker": "user" if message["role"] == "user" else "system", "text": message["content"]}
            )


def against_trippy(model: str, backend: str, data: str) -> dict[str, object]:
    """Time both trackers on MultiWOZ's turns, with eight of its slots for hotels.

    TripPy has the settings of recipes/trippy-multiwoz.yaml, and is untrained but for its gate, which
    keeps every slot. So it has no value to decode, and runs at its fastest.
    """
    dialogues = read_described(data, "multiwoz21-slots", "test")[:DIALOGUES]
    service = next(own for dialogue in dialogues for own in dialogue.services if own.name == "hotel")
    schema = service.wordings[0][:SLOTS]
    known = {slot.name: list(slot.values) for slot in schema}
    trippy = TripPy.from_encoder("sentence-transformers/all-MiniLM-L6-v2", known_values=known, max_tokens=0)
    trippy.heads.register_forward_hook(_keeping)
    trackers = {"guided": Tracker(model, slots=schema, backend=backend), "trippy": Tracker(trippy.eval())}
    turns = [
        {"dialogue_id": one.id, "speaker": own.speaker, "text": own.text}
        for one in dialogues
        for own in one.turns
    ]
    rounds = [[seconds(partial(own.track, turns)) for own in trackers.values()] for _ in range(ROUNDS)]
    users = sum(turn["speaker"] == "user" for turn in turns)
    rates = {name: users / median(own) for name, own in zip(trackers, zip(*rounds, strict=True), strict=True)}
    return {"user_turns_a_second": rates, "ratio": rates["guided"] / rates["trippy"], "threads": cores()}


def _keeping(_: object, __: object, logits: Any) -> None:
    logits[0][..., KEEP] += 100
