"""SGD, M2M and MultiWOZ 2.1, whose publishers label the whole state after each user turn."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from toda_hf.corpora import multiwoz, sgd, states
from toda_hf.corpora.alignment import CorpusTurn
from toda_hf.corpora.corpus import CorpusDialogue
from toda_hf.corpora.raw import Download, RawData, Record, read_json
from toda_hf.corpora.services import Service
from toda_hf.corpora.slots.descriptions import described_services
from toda_hf.data.labels import SYSTEM, USER
from toda_hf.data.slots import Slot
from toda_hf.models.values import changes

logger = logging.getLogger(__name__)

SGD_SCHEMAS = replace(sgd.ARCHIVE, holds="schema.json")
SGD_FOLDERS = {"train": "train", "dev": "validation", "test": "test"}
MULTIWOZ_SCHEMA = Download(
    "multiwoz22-schema",
    multiwoz.VERSION_21.url.replace("MultiWOZ_2.1.zip", "MultiWOZ_2.2/schema.json"),
    "schema.json",
)


def read_sgd(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield SGD's dialogues in the publisher's splits, with the state of all their services."""
    services: dict[str, Service] = {}
    for folder, split in SGD_FOLDERS.items():
        services = _sgd_services(raw, folder) | services
        for path in raw.find_all(SGD_SCHEMAS, f"{folder}/dialogues_*.json"):
            with raw.reading(path, SGD_SCHEMAS):
                for dialogue in read_json(path):
                    own = tuple(services[name] for name in dialogue["services"])
                    turns = list(_sgd_turns(dialogue["turns"], {key for one in own for key in one.keys}))
                    yield CorpusDialogue(f"{folder}-{dialogue['dialogue_id']}", split, turns, services=own)


def _sgd_services(raw: RawData, folder: str) -> dict[str, Service]:
    original = raw.find(SGD_SCHEMAS, f"{folder}/schema.json")
    versions = []
    for path in (original, *_rewordings(raw, original)):
        with raw.reading(path, SGD_SCHEMAS):
            versions.append(read_json(path))
    services = {}
    with raw.reading(original, SGD_SCHEMAS):
        for wordings in zip(*versions, strict=True):  # SGD-X keeps the order of services and of slots
            first = wordings[0]
            # The other slots are only ever results, and never enter a state.
            asked = {name for i in first["intents"] for name in (*i["required_slots"], *i["optional_slots"])}
            schemas = tuple(
                tuple(
                    Slot(slot["name"], slot["description"], _listed(own), wording["description"])
                    for own, slot in zip(first["slots"], wording["slots"], strict=True)
                    if own["name"] in asked
                )
                for wording in wordings
            )
            services[first["service_name"]] = Service(first["service_name"], schemas)
    return services


def _rewordings(raw: RawData, original: Path) -> list[Path]:
    """Return SGD-X's versions of a schema file, from SGD's own archive or from a folder of their own."""
    for place in (original.parent.parent, raw.root / "sgd-schemas"):
        if found := sorted(place.glob(f"sgd_x/data/v*/{original.parent.name}/schema.json")):
            return found
    logger.warning("%s gets no rewordings, as %s has no sgd_x.", original, original.parent.parent)
    return []


def _listed(slot: Record) -> tuple[str, ...]:
    return tuple(slot["possible_values"]) if slot["is_categorical"] else ()


def _sgd_turns(turns: list[Record], keys: set[str]) -> Iterator[CorpusTurn]:
    held: dict[str, dict[str, list[str]]] = {}  # a service keeps its state while the talk is of another
    for turn in turns:
        frames = {frame["service"]: frame for frame in turn["frames"]}
        if sgd.SPEAKERS[turn["speaker"]] == SYSTEM:
            offers = [
                (key, value)
                for name, frame in frames.items()
                for action in frame["actions"]
                if _is_offer(action) and (key := f"{name}-{action['slot']}") in keys
                for value in action["values"]
            ]
            yield CorpusTurn(SYSTEM, turn["utterance"], None, offers, services=tuple(frames))
            continue
        held |= {name: frame["state"]["slot_values"] for name, frame in frames.items()}
        state = {f"{name}-{slot}": values for name, own in held.items() for slot, values in own.items()}
        yield CorpusTurn(
            USER,
            turn["utterance"],
            None,
            state={key: values[0] for key, values in state.items()},
            also_worded=tuple((key, value) for key, values in state.items() for value in values[1:]),
            services=tuple(frames),
        )


def _is_offer(action: Record) -> bool:
    # A request with one value proposes it, and one with several is a menu.
    is_proposal = action["act"] == "REQUEST" and len(action["values"]) == 1
    return is_proposal or action["act"] in ("OFFER", "CONFIRM", "INFORM")


def read_m2m(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield the dialogues of sim-M and sim-R, which are one service each."""
    services = described_services("m2m")
    for domain, service in (("sim-M", services["movie"]), ("sim-R", services["restaurant"])):
        for dialogue in states.read_m2m(raw, domain):
            turns = [
                replace(
                    turn,
                    values=_keyed(service, turn.values) if turn.speaker == SYSTEM else [],
                    state=None if turn.state is None else dict(_keyed(service, turn.state.items())),
                    services=(service.name,),
                )
                for turn in dialogue.turns
            ]
            yield replace(dialogue, turns=turns, services=(service,))


def _keyed(service: Service, values: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(key, value) for slot, value in values if (key := f"{service.name}-{slot}") in service.keys]


def read_multiwoz(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield MultiWOZ 2.1's dialogues, with a service for each domain that their states have."""
    services = _multiwoz_services(raw)
    for dialogue in states.read_multiwoz(raw, multiwoz.VERSION_21):
        domains = _domains(key for turn in dialogue.turns for key in turn.state or ())
        turns, topic = [], domains[:1]
        before: dict[str, str] = {}
        for turn in dialogue.turns:
            after = before if turn.state is None else turn.state
            named = _domains([*turn.services, *changes(before, after)])
            topic, before = tuple(name for name in named if name in domains) or topic, after
            offers = [pair for pair in turn.values if turn.speaker == SYSTEM and _domain(pair[0]) in domains]
            turns.append(replace(turn, values=offers, services=topic))
        yield replace(dialogue, turns=turns, services=tuple(services[name] for name in domains))


def _multiwoz_services(raw: RawData) -> dict[str, Service]:
    path = raw.find(MULTIWOZ_SCHEMA)
    with raw.reading(path, MULTIWOZ_SCHEMA):
        slots = {
            slot["name"].replace("-book", "-"): (slot["description"], _listed(slot), service["description"])
            for service in read_json(path)
            for slot in service["slots"]
        }
        keys = sorted(states.SLOTS)
        return {
            name: Service(
                name,
                (tuple(Slot(key.partition("-")[2], *slots[key]) for key in keys if _domain(key) == name),),
            )
            for name in _domains(keys)
        }


def _domain(key: str) -> str:
    return key.partition("-")[0]


def _domains(keys: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_domain, keys)))
