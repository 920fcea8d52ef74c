"""MultiDoGO and NLU++, whose publishers mark the spans of values in what users typed."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from operator import itemgetter

from toda_hf.corpora.alignment import CorpusTurn
from toda_hf.corpora.corpus import CorpusDialogue, stable_split
from toda_hf.corpora.raw import RawData, Record, read_json
from toda_hf.corpora.services import Service
from toda_hf.corpora.slots.descriptions import described_services
from toda_hf.corpora.support.publishers import MULTIDOGO, NLUPP
from toda_hf.data.labels import USER
from toda_hf.data.slots import Slot

MULTIDOGO_TURNS = replace(MULTIDOGO.download, holds="splits_annotated_at_turn_level/*/*.tsv")
NLUPP_ONTOLOGY = replace(NLUPP.download, holds="nlupp/data/ontology.json")
ORDINARY_SHARE = 0.9  # of a word's uses that are outside any span
ORDINARY_COUNT = 3


def read_multidogo(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield the customers' side of each conversation that has a slot, and whose spans can be trusted."""
    conversations: dict[tuple[str, str], dict[float, Record]] = defaultdict(dict)
    services = described_services("multidogo")
    for path in raw.find_all(MULTIDOGO_TURNS):
        with raw.reading(path, MULTIDOGO_TURNS), path.open(encoding="utf-8-sig", newline="") as file:
            name = services[path.parent.name].name
            for row in csv.DictReader(file, delimiter="\t"):
                said = {"words": row["utterance"].split(), "labels": row["slot-labels"].split()}
                conversations[name, row["conversationId"]][float(row["turnNumber"])] = said
    ordinary = _ordinary_words(row for rows in conversations.values() for row in rows.values())
    for (name, id_), rows in conversations.items():
        service = replace(services[name], complete=False)  # its annotators often missed a value
        turns = _accumulated(service, [rows[number] for number in sorted(rows)], ordinary)
        if turns and turns[-1].state:
            # The split is the one that the conversation has in `support-mapped`.
            yield CorpusDialogue(
                f"{name}-{id_}", stable_split(f"multidogo-{id_}"), turns, services=(service,)
            )


def _ordinary_words(rows: Iterable[Record]) -> set[str]:
    """Return the words that are common, and hardly ever part of a value."""
    uses: Counter[str] = Counter()
    outside: Counter[str] = Counter()
    for row in rows:
        uses.update(row["words"])
        outside.update(word for word, label in zip(row["words"], row["labels"], strict=False) if label == "O")
    return {
        word for word, count in outside.items() if count >= max(ORDINARY_COUNT, ORDINARY_SHARE * uses[word])
    }


def _has_cut_span(service: Service, row: Record, ordinary: set[str]) -> bool:
    """Return whether a span stops beside a word that seems to belong to it, as many do inside an id."""
    return any(
        label == "O" and word not in ordinary and f"{service.name}-{beside}" in service.keys
        for pair in pairwise(zip(row["words"], row["labels"], strict=True))
        for (word, label), (_, beside) in (pair, pair[::-1])
    )


def _accumulated(service: Service, rows: list[Record], ordinary: set[str]) -> list[CorpusTurn]:
    """Return the turns with the state so far, or none if the labels of any turn are unclear."""
    turns, keys = [], service.keys
    state: dict[str, str] = {}
    for row in rows:
        if len(row["words"]) != len(row["labels"]) or _has_cut_span(service, row, ordinary):
            return []
        spans = [
            (key, " ".join(word for word, _ in run))
            for label, run in groupby(zip(row["words"], row["labels"], strict=True), itemgetter(1))
            if (key := f"{service.name}-{label}") in keys
        ]
        if len(dict(spans)) < len(set(spans)):  # two values for one slot, or one value with a gap
            return []
        state = state | dict(spans)
        turns.append(CorpusTurn(USER, " ".join(row["words"]), None, state=state, services=(service.name,)))
    return turns


def read_nlupp(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield each of NLU++'s utterances as a dialogue of one turn."""
    ontology = raw.find(NLUPP_ONTOLOGY)
    for path in raw.find_all(NLUPP_ONTOLOGY, NLUPP.download.holds):
        domain = path.parent.name
        with raw.reading(ontology, NLUPP_ONTOLOGY):
            schema = tuple(
                Slot(name, slot["description"], service=domain)
                for name, slot in read_json(ontology)["slots"].items()
                if {domain, "general"} & set(slot["domain"])
            )
        service = Service(domain, (schema,))
        with raw.reading(path, NLUPP_ONTOLOGY):
            for number, example in enumerate(read_json(path)):
                spans = {f"{domain}-{name}": span["text"] for name, span in example.get("slots", {}).items()}
                state = {key: spans[key].strip() for key in service.keys if key in spans}
                turn = CorpusTurn(USER, example["text"], None, state=state, services=(domain,))
                id_ = f"{domain}-{path.stem}-{number}"
                yield CorpusDialogue(id_, stable_split(f"nlupp-{id_}"), [turn], services=(service,))
