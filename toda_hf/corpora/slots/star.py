"""STAR, which has no states. They are inferred from the queries that its wizards sent to each task's API."""

import re
from collections.abc import Iterator
from dataclasses import replace

from toda_hf.corpora.alignment import CorpusTurn
from toda_hf.corpora.corpus import CorpusDialogue, stable_split
from toda_hf.corpora.raw import RawData, Record, read_json
from toda_hf.corpora.services import Service
from toda_hf.corpora.slots.descriptions import described_services
from toda_hf.corpora.support.publishers import STAR
from toda_hf.data.labels import SYSTEM, USER
from toda_hf.models.values import NUMBERS

APIS = replace(STAR.download, holds="apis/apis/*.json")
SPEAKERS = {"User": USER, "Wizard": SYSTEM}
LONGEST_LIST = 8  # the longer ones are hours and days of the month, which are better taken as typed
CONSTRAINT = re.compile(r'(?:api\.is_(?:equal_to|at_most)\()?"?([^"()\[\]]*)"?\)?')
NUMBER_WORDS = {str(number): word for number, word in enumerate(NUMBERS.split())}

Placed = dict[int, dict[str, str]]  # the values that each turn sets, by the index of its event


def read_star(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield the dialogues of one task in which the user typed every value that the wizard queried."""
    services = _services(raw)
    for path in raw.find_all(APIS, STAR.download.holds):
        with raw.reading(path, APIS):
            record = read_json(path)
            events = record["Events"]
            tasks = {event["APIName"] for event in events if event["Action"] == "query"}
            if len(tasks) != 1 or record["Scenario"]["MultiTask"] or not tasks <= services.keys():
                continue
            service, id_ = services[tasks.pop()], str(record["DialogueID"])
            if placed := _place_values(service, events):
                turns = list(_turns(service, events, placed))
                yield CorpusDialogue(id_, stable_split(f"star-{id_}"), turns, services=(service,))


def _services(raw: RawData) -> dict[str, Service]:
    services = {}
    for path in raw.find_all(APIS):
        if service := described_services("star").get(path.stem):
            with raw.reading(path, APIS):
                lists = {own["Name"]: tuple(own.get("Categories", ())) for own in read_json(path)["input"]}
                schema = tuple(
                    replace(slot, values=lists[slot.name]) if len(lists[slot.name]) <= LONGEST_LIST else slot
                    for slot in service.wordings[0]
                )
            services[service.name] = Service(service.name, (schema,), complete=False)
    return services


def _place_values(service: Service, events: list[Record]) -> Placed:
    """Put each queried value at the first turn that typed it after the slot's last value, or give up."""
    slots = {slot.name: slot for slot in service.wordings[0]}
    placed: Placed = {}
    latest: dict[str, tuple[str, int]] = {}
    for end, name, constraint in _constraints(events):
        if name not in slots:
            continue
        if not (plain := CONSTRAINT.fullmatch(constraint.strip())):
            return {}
        value = plain[1].strip()
        held, since = latest.get(name, ("", -1))
        if value.casefold() in ("", "null", held):
            continue
        typed = (
            (index, match[0])
            for index in range(since + 1, end)
            if _is_turn(events[index]) and events[index]["Agent"] == "User"
            if (match := _pattern(value).search(events[index]["Text"]))
        )
        index, words = next(typed, (None, ""))
        if index is None or (slots[name].values and value not in slots[name].values):
            return {}
        placed.setdefault(index, {})[f"{service.name}-{name}"] = value if slots[name].values else words
        latest[name] = value.casefold(), index
    return placed


def _constraints(events: list[Record]) -> Iterator[tuple[int, str, str]]:
    for index, event in enumerate(events):
        for constraint in event["Constraints"] if event["Action"] == "query" else ():
            yield from ((index, name, str(value)) for name, value in constraint.items())


def _pattern(value: str) -> re.Pattern[str]:
    """Return a pattern of the ways in which users type a value that the wizard picked or copied."""
    if hour := re.fullmatch(r"(\d+) ([ap])m", value):
        body = rf"{hour[1]}(?::00)? ?{hour[2]}(?:m|\.m\.?)"
    elif value.isdigit():
        body = rf"(?:{value}|{NUMBER_WORDS.get(value, value)})(?! ?[ap]\.?m\b|[:/.]\d)"
    else:
        body = r"\.?\s*".join(re.escape(word.rstrip(".")) for word in value.split())
    return re.compile(rf"(?<!\w)(?<!\d[:/.]){body}(?!\w)", re.IGNORECASE)


def _is_turn(event: Record) -> bool:
    return event["Action"] in ("utter", "pick_suggestion")


def _turns(service: Service, events: list[Record], placed: Placed) -> Iterator[CorpusTurn]:
    state: dict[str, str] = {}
    for index, event in enumerate(events):
        if _is_turn(event):
            state = state | placed.get(index, {})
            turn = CorpusTurn(SPEAKERS[event["Agent"]], event["Text"].strip(), None, services=(service.name,))
            if turn.speaker == USER:
                yield replace(turn, state=state)
            else:  # nothing marks what the wizard proposes, but what it reads back can be found
                found = ((key, _pattern(value).search(turn.text)) for key, value in state.items())
                listed = {
                    key for key, slot in zip(service.keys, service.wordings[0], strict=True) if slot.values
                }
                yield replace(turn, values=[(k, state[k] if k in listed else m[0]) for k, m in found if m])
