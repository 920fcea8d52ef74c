"""Score the ready tracker on slots that it knows only from their descriptions.

    python benchmarks/described_slots.py sgd sgd-all sgd-x multiwoz --data toda
    python benchmarks/described_slots.py tau-bench --tau-bench CHECKOUT
    python benchmarks/described_slots.py speed

Each part adds its figures to results/described-slots.json. `--dialogues` draws a seeded sample for each.
"""

import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import typer
from described_slots_use import against_trippy, on_tau_bench

from toda_hf.console import reporting
from toda_hf.corpora.slots.described import DescribedDialogue, read_described
from toda_hf.data.dialogue import State
from toda_hf.data.errors import TodaError
from toda_hf.models.guided_tracking import Network
from toda_hf.tasks.states.following import load_network
from toda_hf.tasks.states.guided.scoring import compared, score_pairs, track_described

RESULTS = Path(__file__).with_name("results") / "described-slots.json"
REWORDINGS = range(1, 6)

Figures = Mapping[str, object]
Pairs = list[tuple[State, State]]


class Corpora:
    """Scores one tracker on the `-slots` configs of a built dataset."""

    def __init__(self, network: Network, data: str, split: str, limit: int | None) -> None:
        self.network, self.data, self.split, self.limit = network, data, split, limit

    def sgd(self) -> Figures:
        """Score the dialogues with one service, of which some were never seen."""
        dialogues = self._sample([own for own in self._read("sgd") if len(own.services) == 1])
        seen, unseen = (
            self._pairs([own for own in dialogues if own.services[0].is_in_training == wanted])
            for wanted in (True, False)
        )
        return {"all": _scores(seen + unseen), "seen": _scores(seen), "unseen": _scores(unseen)}

    def sgd_all(self) -> Figures:
        """Score all dialogues as SGD's protocol does: each service of each turn, which the model is told."""
        tracked = track_described(self.network, self._sample(self._read("sgd")), given_services=True)
        turns = [pair for own in tracked for pair in own]
        return _scores([compared(turn, found, [name]) for turn, found in turns for name in turn.services])

    def sgd_x(self) -> Figures:
        """Score the same dialogues with one service under the original schemas and under each rewording."""
        dialogues = self._sample([own for own in self._read("sgd") if len(own.services) == 1])
        original, *others = (_scores(self._pairs(dialogues, wording)) for wording in (0, *REWORDINGS))
        reworded = [own["joint_goal_accuracy"] for own in others]
        return {
            "original": original,
            "reworded": reworded,
            "fall": original["joint_goal_accuracy"] - fmean(reworded),
        }

    def multiwoz(self) -> Figures:
        """Score each domain's slots on every turn of the dialogues that have it, as zero-shot papers do."""
        dialogues, domains = self._read("multiwoz21"), {}
        for name, service in sorted({own.name: own for one in dialogues for own in one.services}.items()):
            alone = [replace(one, services=(service,)) for one in dialogues if service in one.services]
            pairs = self._pairs(self._sample(alone))
            nothing = score_pairs([({}, true) for _, true in pairs])["joint_goal_accuracy"]
            domains[name] = _scores(pairs) | {"with_no_values": nothing}
        keys = ("joint_goal_accuracy", "slot_f1", "turns", "with_no_values")
        mean = {key: fmean(own[key] for own in domains.values()) for key in keys}
        return {"mean": mean | {"turns": round(mean["turns"] * len(domains))}, **domains}

    def _read(self, corpus: str) -> list[DescribedDialogue]:
        return read_described(self.data, f"{corpus}-slots", self.split)

    def _sample(self, dialogues: list[DescribedDialogue]) -> list[DescribedDialogue]:
        return random.Random(0).sample(dialogues, min(self.limit or len(dialogues), len(dialogues)))

    def _pairs(self, dialogues: Sequence[DescribedDialogue], wording: int = 0) -> Pairs:
        return [
            compared(turn, found, [service.name for service in dialogue.services])
            for dialogue, own in zip(
                dialogues, track_described(self.network, dialogues, wording), strict=True
            )
            for turn, found in own
        ]


def _scores(pairs: Pairs) -> dict[str, float]:
    scores = score_pairs(pairs)
    return {
        "turns": len(pairs),
        "joint_goal_accuracy": scores["joint_goal_accuracy"],
        "slot_f1": scores["slot_f1"],
    }


def main(
    parts: list[str],
    model: str = "tracker",
    backend: str = "auto",
    data: str = "toda",
    split: str = "test",
    dialogues: int | None = None,
    tau_bench: Path = Path("tau-bench"),
    out: Path = RESULTS,
) -> None:
    """Print the figures of these parts, and add them to a file."""
    with reporting():
        corpora = Corpora(load_network(model, None, backend, None), data, split, dialogues)
        runs = {
            "sgd": corpora.sgd,
            "sgd-all": corpora.sgd_all,
            "sgd-x": corpora.sgd_x,
            "multiwoz": corpora.multiwoz,
            "tau-bench": lambda: on_tau_bench(model, backend, tau_bench),
            "speed": lambda: against_trippy(model, backend, data),
        }
        for part in sorted(set(parts) - runs.keys()):
            raise TodaError(f"There is no part {part!r}. Choose from {', '.join(runs)}.")
        for part in parts:
            figures = {part: {**runs[part](), "sample_of_dialogues": dialogues}}
            print(json.dumps(figures), flush=True)
            earlier = json.loads(out.read_bytes()) if out.exists() else {}
            out.write_text(json.dumps(earlier | figures, indent=2, sort_keys=True) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
