"""Whether the report's order of labelling, the least certain first, beats a random one.

    python benchmarks/labelling_order.py mistakes wmt24chat/validation.jsonl
    python benchmarks/labelling_order.py training --data toda

Labels that exist already stand in for the person. They cover only some of the model's labels, so only those
count towards a turn's doubt.
"""

import json
import random
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import typer
from real_chats import LABELLED_ACTS

from toda_hf import Tagger, fine_tune
from toda_hf.console import reporting
from toda_hf.corpora.loading import annotated_acts, load_config, read_dialogues
from toda_hf.data.dialogue import Dialogue, Row, Turn
from toda_hf.metrics.counts import score_labels
from toda_hf.report.doubts import closest_contest, doubt_of, least_certain
from toda_hf.tasks.acts.examples import SPEAKER_SIGNALS

POOL_DIALOGUES = 150
TEST_DIALOGUES = 200

Place = tuple[int, int]  # a dialogue's position, and a turn's in it
Judged = Mapping[str, Collection[str]]  # by speaker, the labels that the true ones say anything about

app = typer.Typer(add_completion=False)


class Guesses(NamedTuple):
    """The true and the predicted labels of each labelled turn, and the page's queue of those turns."""

    true: dict[Place, set[str]]
    predicted: dict[Place, set[str]]
    queue: list[Place]

    def wrong_share(self, places: Collection[Place]) -> float:
        return round(fmean(self.true[place] != self.predicted[place] for place in places), 3)

    def micro_f1(self) -> float:
        return round(100 * score_labels([*self.predicted.values()], [*self.true.values()])["micro_f1"], 1)


def guess(tagger: Tagger, dialogues: Sequence[Dialogue], judged: Judged) -> Guesses:
    true, predicted, doubts = {}, {}, []
    tagged = tagger.annotate_dialogues([dialogue.without_answers() for dialogue in dialogues])
    for number, (dialogue, tags) in enumerate(zip(dialogues, tagged, strict=True)):
        for at, (turn, tag) in enumerate(zip(dialogue.turns, tags, strict=True)):
            if turn.labels is None:
                continue
            known = judged[turn.speaker]
            true[number, at] = set(turn.labels)
            predicted[number, at] = {*(tag["acts"] or ()), *(tag.get("signals") or ())}.intersection(known)
            scores = (tag["scores"] or {}) | (tag.get("signal_scores") or {})
            scores = {label: score for label, score in scores.items() if label in known}
            if doubt := doubt_of({"acts": None, "scores": scores}, tagger.threshold):
                doubts.append(((number, at), turn, doubt))
    return Guesses(true, predicted, [place for place, _ in least_certain(doubts)])


def chat_of(chat: Row) -> Dialogue:
    def turn_of(turn: Row) -> Turn:
        labels = None if turn.get("acts") is None else (*turn["acts"], *turn["signals"])
        return Turn(turn["speaker"], turn["text"], labels=labels)

    return Dialogue(chat["dialogue_id"], tuple(map(turn_of, chat["turns"])))


@app.command()
def mistakes(chats: Path, model: str | None = None, turns: int = 100, outcomes: int = 30) -> None:
    """Print how much of the start of each queue the model has wrong, on the chats of `real_chats.py`.

    A random order meets, on average, the share of mistakes in the whole. Nothing is trained.
    """
    with reporting():
        tagger = Tagger(model)
        rows = [json.loads(line) for line in chats.read_text(encoding="utf-8").splitlines()]
        dialogues = list(map(chat_of, rows))
        judged = {speaker: {*acts, *SPEAKER_SIGNALS[speaker]} for speaker, acts in LABELLED_ACTS.items()}
        own = guess(tagger, dialogues, judged)
        tagged = tagger.annotate_dialogues([dialogue.without_answers() for dialogue in dialogues])
    endings = [closest_contest(tags[-1]["outcome_scores"] or {}) for tags in tagged]
    ranked = sorted(zip(endings, rows, strict=True), key=lambda pair: pair[0].margin)
    wrong = [ending.label != row["outcome"] for ending, row in ranked]
    shares = {
        "turns": {"least certain": own.wrong_share(own.queue[:turns]), "random": own.wrong_share(own.true)},
        "outcomes": {"least certain": round(fmean(wrong[:outcomes]), 3), "random": round(fmean(wrong), 3)},
    }
    print(json.dumps(shares, indent=2))


def trained_on(dialogues: Sequence[Dialogue], places: Collection[Place], out: Path, **keys: object) -> Tagger:
    """Fine-tune on what the page would download: whole dialogues, with labels only in these places."""
    rows = [
        {"dialogue_id": dialogue.id, "speaker": turn.speaker, "text": turn.text}
        | {"labels": list(turn.labels or ()) if (number, at) in places else None}
        for number, dialogue in enumerate(dialogues)
        for at, turn in enumerate(dialogue.turns)
    ]
    with redirect_stdout(sys.stderr):
        fine_tune(rows, out, holdout=0, **keys)
    return Tagger(out)


@app.command()
def training(
    data: str = "toda",
    config: str = "e2e-universal",
    model: str = "bundled",
    turns: int = 100,
    seeds: int = 3,
) -> None:
    """In each order, label turns of a corpus that the model has not seen, train, and print micro F1."""
    with reporting(), TemporaryDirectory() as scratch:
        splits, tagger = load_config(data, config), Tagger(model)
        judged = {speaker: acts for (_, speaker), acts in annotated_acts(splits["train"]).items()}
        train = read_dialogues(splits["train"])
        test = random.Random(0).sample(read_dialogues(splits["test"]), TEST_DIALOGUES)
        print(json.dumps({"order": "no labels", "micro_f1": guess(tagger, test, judged).micro_f1()}))
        for seed in range(seeds):
            rng = random.Random(seed)
            pool = rng.sample(train, POOL_DIALOGUES)
            own = guess(tagger, pool, judged)
            orders = {"least certain": own.queue[:turns], "random": rng.sample(list(own.true), turns)}
            for order, places in orders.items():
                tuned = trained_on(
                    pool, set(places), Path(scratch, f"{order}-{seed}"), base_model=model, seed=seed
                )
                scores = {"wrong": own.wrong_share(places), "micro_f1": guess(tuned, test, judged).micro_f1()}
                print(json.dumps({"order": order, "seed": seed} | scores), flush=True)


if __name__ == "__main__":
    app()
