"""MultiWOZ 2.0 and 2.1, sim-M and sim-R, with the dialogue state after each user turn."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from toda_hf.corpora import m2m, multiwoz
from toda_hf.corpora.alignment import CorpusTurn
from toda_hf.corpora.corpus import STATES, TEXT, Corpus, CorpusDialogue
from toda_hf.corpora.raw import Download, RawData, Record, read_json
from toda_hf.data.dialogue import State
from toda_hf.data.labels import SYSTEM, USER
from toda_hf.models.values import DONTCARE, normalise

# The 30 slots that the literature tracks. The test split has no hospital, police or bus.
SLOTS = {
    f"{domain}-{name}"
    for domain, names in {
        "attraction": "area name type",
        "hotel": "area day internet name parking people pricerange stars stay type",
        "restaurant": "area day food name people pricerange time",
        "taxi": "arriveby departure destination leaveat",
        "train": "arriveby day departure destination leaveat people",
    }.items()
    for name in names.split()
}
ACT_SLOTS = {
    "arrive": "arriveby",
    "depart": "departure",
    "dest": "destination",
    "leave": "leaveat",
    "price": "pricerange",
}
OFFERING = {"inform", "recommend", "select", "book", "offerbook", "offerbooked"}

VERSION_20 = Download("multiwoz20", multiwoz.VERSION_21.url.replace("_2.1", "_2.0"), "data.json")


def read_multiwoz(raw: RawData, version: Download) -> Iterator[CorpusDialogue]:
    """Yield one version's dialogues, with the state after each user turn and the system's offers."""
    path = raw.find(version)
    splits = multiwoz.read_splits(raw, path)
    with raw.reading(path, version):
        apart = path.with_name("dialogue_acts.json")  # where 2.0 keeps the system's acts
        system_acts = read_json(apart) if apart.is_file() else {}
        for key, dialogue in read_json(path, object_hook=_with_state).items():
            id_ = key.removesuffix(".json")
            turns = list(_turns(dialogue["log"], system_acts.get(id_, {})))
            yield CorpusDialogue(id_, splits.get(id_, "train"), turns)


def _with_state(node: Record) -> Record:
    # Empty slots are most of the file; dropping them while parsing keeps memory down.
    if "metadata" in node:
        values = {
            f"{domain}-{name}".lower(): value
            for domain, parts in node.pop("metadata").items()
            for name, value in (parts.get("semi", {}) | parts.get("book", {})).items()
        }
        node["state"] = _set_values({slot: values[slot] for slot in sorted(SLOTS & values.keys())})
    return node


def _set_values(values: State) -> State:
    return {
        slot: DONTCARE if normalise(value) == DONTCARE else value.strip()
        for slot, value in values.items()
        if normalise(value)
    }


def _turns(log: list[Record], system_acts: Record) -> Iterator[CorpusTurn]:
    topic = ""  # the domain of a `Booking` act is the latest that the system spoke of
    for position, turn in enumerate(log):
        is_system = position % 2
        acts = turn.get("dialog_act") or (is_system and system_acts.get(str(position // 2 + 1)))
        values, domains = [], []
        for act, slots in sorted(acts.items(), key=_is_booking) if isinstance(acts, dict) else ():
            domain, _, kind = act.lower().partition("-")
            if domain == "booking":
                domain = topic
            elif is_system and domain != "general":
                topic = domain
            domains.append(domain)
            for name, value in slots if kind in OFFERING else ():
                slot = f"{domain}-{ACT_SLOTS.get(name.lower(), name.lower())}"
                values += [(slot, value.strip())] if slot in SLOTS and normalise(value) else []
        # The state after a user's turn is stored with the answer to it.
        state = None if is_system or position + 1 == len(log) else log[position + 1]["state"]
        speaker = SYSTEM if is_system else USER
        yield CorpusTurn(speaker, turn["text"], None, values, state=state, services=tuple(domains))


def _is_booking(act: tuple[str, object]) -> bool:
    return act[0].lower().startswith("booking")


def read_m2m(raw: RawData, domain: str) -> Iterator[CorpusDialogue]:
    """Yield the dialogues of sim-M or sim-R, with the state after each user turn."""

    def turn(speaker: str, exchange: Record) -> CorpusTurn:
        pairs = exchange.get("dialogue_state") if speaker == USER else None
        state = None if pairs is None else _set_values({pair["slot"]: pair["value"] for pair in pairs})
        return replace(m2m.read_turn(speaker, exchange), acts=None, state=state)

    return m2m.read_domain(raw, domain, turn)


def _multiwoz(number: str, version: Download, holds: tuple[str, ...], groups: tuple[str, ...]) -> Corpus:
    return replace(
        multiwoz.CORPUS,
        name=version.folder,
        title=f"MultiWOZ {number} states",
        read=partial(read_multiwoz, version=version),
        table=None,
        holds=holds,
        groups=groups,
    )


def _m2m(domain: str, dialogues: int) -> Corpus:
    return replace(
        m2m.CORPUS,
        name=domain.lower(),
        title=f"{domain} states",
        published_dialogues=dialogues,
        read=partial(read_m2m, domain=domain),
        table=None,
        holds=(STATES,),
        groups=("m2m",),
    )


CORPORA = (
    _multiwoz("2.0", VERSION_20, (STATES,), ("multiwoz",)),
    _multiwoz("2.1", multiwoz.VERSION_21, (STATES, TEXT), ("multiwoz", "dialoglue")),
    _m2m("sim-M", 768),
    _m2m("sim-R", 2_240),
)
