"""The report: one HTML page that holds its own data, scripts and styles."""

import warnings
from base64 import b64encode
from collections import Counter
from hashlib import sha256
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from toda_hf import __version__
from toda_hf.data.rows import group_dialogues
from toda_hf.metrics.scoring import confusion_counts, frequent_labels, group_turns, score_turns
from toda_hf.models.values import changes
from toda_hf.outputs import staged_file
from toda_hf.report import counts, trouble
from toda_hf.report.charts import draw_charts
from toda_hf.report.labelling import labelling_file, least_certain
from toda_hf.tasks.acts.tagger import Tagger

Turns = list[dict[str, Any]]

ASSETS = Path(__file__).with_name("assets")
SCRIPTS = ("viewer.js", "charts.js")
SHOWN_DOUBTS = 10


def write_report(turns: Turns, tagger: Tagger, title: str, model_name: str, path: Path) -> None:
    """Of turns that the tagger has tagged."""
    _keep_known_labels(turns, tagger)
    turns = [turn | {"acts": turn["acts"] or [], "corpus": title} for turn in turns]
    dialogues = [dialogue["turns"] for dialogue in group_dialogues(turns)]
    conversations = [_conversation(own, tagger) for own in dialogues]
    doubts = least_certain(dialogues, tagger.threshold)
    tagged_speakers = [speaker for speaker in reversed(tagger.speakers) if tagger.speaker_labels[speaker]]
    scores = _scores([turn for turn in turns if turn["speaker"] in tagged_speakers])
    data = {
        "speakers": tagger.speakers,
        "noAct": counts.NO_ACT,
        "signs": list(trouble.SIGNS),
        "conversations": conversations,
        "counts": [[name, own] for name in tagged_speakers if (own := counts.act_counts(dialogues, name))],
        "flows": counts.flows(dialogues),
        "labellingFile": labelling_file(dialogues, doubts),
    }
    scripts = [(ASSETS / name).read_text(encoding="utf-8") for name in SCRIPTS]
    environment = Environment(loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.get_template("page.html.jinja").render(
        title=title,
        model_name=model_name,
        version=__version__,
        threshold=tagger.threshold,
        data=data,
        turns=len(turns),
        troubled=sum(any(conversation["signs"]) for conversation in conversations),
        outcomes=_outcomes(conversations, tagger),
        signs=trouble.SIGNS,
        ends={"open": counts.ends(dialogues, 0), "end": counts.ends(dialogues, -1)},
        doubts=[(doubt, dialogues[doubt.dialogue][doubt.turn]) for doubt in doubts[:SHOWN_DOUBTS]],
        all_doubts=len(doubts),
        scores=scores,
        charts=draw_charts(data, scores),
        scripts=scripts,
        script_hashes=[b64encode(sha256(script.encode()).digest()).decode() for script in scripts],
    )
    with staged_file(path) as stage:
        stage.write_bytes(page.encode(errors="replace"))


def _keep_known_labels(turns: Turns, tagger: Tagger) -> None:
    """A log's intents are no gold labels for a model of acts."""
    found = {label for turn in turns for label in turn["labels"] or ()}
    if found and found.isdisjoint(tagger.labels):
        warnings.warn(f"The model knows none of the labels, such as {min(found)!r}: no scores.", stacklevel=2)
        for turn in turns:
            turn["labels"] = None


def _conversation(turns: Turns, tagger: Tagger) -> dict[str, Any]:
    signs = trouble.signs(turns)
    totals = Counter(sign for own in signs for sign in own)
    return _state_changes(turns) | {
        "id": turns[0]["dialogue_id"],
        "outcome": trouble.outcome(turns),
        "signs": [totals[sign] for sign in trouble.SIGNS],
        # As lists, because names would double the size of a large page.
        "turns": [
            [tagger.speakers.index(turn["speaker"]), turn["text"], turn["acts"], own, turn["labels"]]
            for turn, own in zip(turns, signs, strict=True)
        ],
    }


def _state_changes(turns: Turns) -> dict[str, Any]:
    """Where turns were tracked, what each changed, as pairs. The page adds them up to the states."""
    if "state" not in turns[0]:
        return {}
    states: Any = accumulate(
        (turn["state"] for turn in turns), lambda old, new: old if new is None else new, initial={}
    )
    return {"changes": [list(changes(old, new).items()) for old, new in pairwise(states)]}


def _outcomes(conversations: list[dict[str, Any]], tagger: Tagger) -> dict[str, int]:
    if not {trouble.SUCCESS, trouble.FAILURE} <= set(tagger.labels):
        return {}
    totals = Counter(conversation["outcome"] for conversation in conversations)
    return {outcome: totals[outcome] for outcome in trouble.OUTCOMES}


def _scores(turns: Any) -> list[dict[str, Any]]:
    groups = group_turns(turns)
    results: list[Any] = [result for result in score_turns(turns) if result["per_class"]]
    for result in results:
        labels = frequent_labels(result["per_class"])
        matrix = confusion_counts(groups[result["corpus"], result["speaker"]], labels)
        result["confusion"] = {"labels": labels, "counts": matrix}
    return results
