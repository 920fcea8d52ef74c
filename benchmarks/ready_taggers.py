"""Compare the ready taggers on real chats, in other languages, on SGD, and by size and speed.

    python benchmarks/ready_taggers.py wmt24chat/validation.jsonl --crosswoz crosswoz/test.json.zip

`--only` picks parts. Each part replaces its own figures in `benchmarks/results/ready-taggers.json`.
`zero_shot` downloads 1.6 GB and takes minutes, and `speed` wants a machine with nothing else to do.
"""

import json
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated

import torch
import typer
from real_chats import score_chats
from speed_tagging import ROUNDS, seconds, sgd_turns
from zero_shot import score_zero_shot

from toda_hf import Tagger
from toda_hf.console import reporting
from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SYSTEM, USER
from toda_hf.metrics.counts import score_labels
from toda_hf.ready_models import BUNDLED, FAST, MULTILINGUAL, locate
from toda_hf.runtime.onnx.runner import cores
from toda_hf.tasks.acts.evaluation import evaluate_dataset

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results" / "ready-taggers.json"
MODELS = (BUNDLED, FAST, MULTILINGUAL)
EVERY = 15  # the baseline takes seconds for a turn, so it is given one labelled turn in so many
CROSSWOZ_ACTS = {"thank": "thank_you", "bye": "bye", "Inform": "inform", "Request": "request", "greet": "hi"}


def summary(tagger: Tagger, chats: list[Row]) -> Row:
    """Return the micro F1 of acts and signals and the accuracy of outcomes, and what they were scored on."""
    scores = score_chats(tagger, chats)
    counts = {"turns": scores["acts"]["turns"], "chats": len(chats)}
    return counts | {layer: own["micro_f1"] for layer, own in scores.items()}


def english(chats: list[Row]) -> Row:
    """Score each model as it runs by default, in 8 bits, and in full precision."""
    return {
        name: summary(Tagger(name), chats) | {"fp32": summary(Tagger(name, backend="onnx-fp32"), chats)}
        for name in MODELS
    }


def languages(chats: list[Row]) -> Row:
    """Score the same chats in their other language, and each language's chats in English beside that."""
    other = [chat | {"turns": [own | {"text": own["other_text"]} for own in chat["turns"]]} for chat in chats]
    bundled, multilingual = Tagger(), Tagger(MULTILINGUAL)
    results = {}
    for language in ["all", *sorted({chat["other_language"] for chat in chats})]:
        own, translated = (
            [chat for chat in side if language in ("all", chat["other_language"])] for side in (chats, other)
        )
        results[language] = {
            MULTILINGUAL: summary(multilingual, translated),
            BUNDLED: summary(bundled, translated),
            "bundled in English": summary(bundled, own),
        }
    return results


def chinese(archive: Path | None) -> Row:
    """Score the five acts of CrossWOZ's test dialogues that have a universal namesake."""
    if archive is None:
        raise TodaError("The part chinese needs CrossWOZ's test.json.zip. Name it with --crosswoz.")
    dialogues = json.loads(zipfile.Path(archive, "test.json").read_bytes())
    turns, true = [], []
    for id_, dialogue in dialogues.items():
        for said in dialogue["messages"]:
            speaker = USER if said["role"] == "usr" else SYSTEM
            turns.append({"dialogue_id": id_, "speaker": speaker, "text": said["content"]})
            names = {kind if kind != "General" else detail for kind, detail, *_ in said["dialog_act"]}
            true.append({CROSSWOZ_ACTS[name] for name in names if name in CROSSWOZ_ACTS})
    results = {}
    for name in (BUNDLED, MULTILINGUAL):
        told = (
            {"hi" if act.endswith("-hi") else act for act in own["acts"]} for own in Tagger(name).tag(turns)
        )
        predicted = [acts.intersection(CROSSWOZ_ACTS.values()) for acts in told]
        results[name] = {"turns": len(turns), **score_labels(predicted, true)}
    return results


def sgd(data: str) -> Row:
    """Score `fast` on SGD's test split, for each speaker."""
    scores = evaluate_dataset(Tagger(FAST), data, "sgd-universal", "test", system_acts=False).results
    keys = ("turns", "micro_f1", "thesis_macro_f1")
    return {own["speaker"]: {key: dict(own)[key] for key in keys} for own in scores}


def zero_shot(chats: list[Row]) -> Row:
    """Score the baseline and every tagger on the same few turns. The taggers read the earlier turns too."""
    labelled = [turn for chat in chats for turn in chat["turns"] if turn.get("acts") is not None]
    chosen = labelled[::EVERY]
    kept = set(map(id, chosen))
    thinned = [
        chat | {"turns": [own if id(own) in kept else own | {"acts": None} for own in chat["turns"]]}
        for chat in chats
    ]
    return {"baseline": score_zero_shot(chosen)} | {name: summary(Tagger(name), thinned) for name in MODELS}


def speed(data: str) -> Row:
    """Time `Tagger.tag` on SGD's test turns with the cache off, in rounds that give each model one go."""
    turns = sgd_turns(data, 2000)
    jobs = {name: partial(Tagger(name, device="cpu", cache_size=0).tag, turns) for name in MODELS}
    rounds = [{name: seconds(job) for name, job in jobs.items()} for _ in range(ROUNDS)]
    return {"hardware": f"{torch.cpu.get_capabilities().get('cpu_name')}, {cores()} thread(s)"} | {
        name: {
            "megabytes": Path(locate(name), "model.safetensors").stat().st_size / 1e6,
            "turns_a_second": len(turns) / median(own[name] for own in rounds),
        }
        for name in MODELS
    }


def main(
    chats: Path,
    crosswoz: Path | None = None,
    data: str = "toda",
    only: Annotated[list[str] | None, typer.Option(help="A part to run, in place of all.")] = None,
) -> None:
    """Print each part's figures as JSON, and record them."""
    with reporting():
        read = [json.loads(line) for line in chats.read_text(encoding="utf-8").splitlines()]
        parts: dict[str, Callable[[], Row]] = {
            "english": partial(english, read),
            "languages": partial(languages, read),
            "chinese": partial(chinese, crosswoz),
            "sgd": partial(sgd, data),
            "speed": partial(speed, data),
            "zero_shot": partial(zero_shot, read),
        }
        if unknown := set(only or ()) - set(parts):
            raise TodaError(f"There is no part {min(unknown)!r}. Choose from {', '.join(parts)}.")
        for name in only or parts:
            figures = {name: parts[name]()}
            print(json.dumps(figures), flush=True)
            earlier = json.loads(RESULTS.read_bytes()) if RESULTS.exists() else {}
            RESULTS.write_text(json.dumps(earlier | figures, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
