"""What training adds to a guided tracker's examples must leave their labels true."""

import random

import pytest

from toda_hf.corpora.slots.described import DescribedDialogue, DescribedTurn, Service
from toda_hf.data.slots import Slot
from toda_hf.tasks.states.guided.lists import InventedLists
from toda_hf.tasks.states.guided.other_talk import alone, with_unrelated_services
from toda_hf.tasks.states.guided.steps import steps_of

FERRY, OTHER_FERRY, INN, SHOP = (
    Service(name, (tuple(map(Slot, slots)),))
    for name, slots in {
        "Ferries_1": ["from", "to", "time"],
        "Ferries_2": ["port"],
        "Inns_1": ["name"],
        "shop": ["order"],
    }.items()
)
PORTS = ["Oban", "Mull", "Skye", "St Ives", "Arran"]


def crossing(start, end):
    state = {"Ferries_1-from": (start,), "Ferries_1-to": (end,), "Ferries_1-time": ("9:15",)}
    turns = (
        DescribedTurn("user", f"From {start} to {end} at 9:15", state, {}, (FERRY.name,)),
        DescribedTurn("system", "The Anchor has a room.", None, {"Inns_1-name": "The Anchor"}, (INN.name,)),
        DescribedTurn("user", "Good", state | {"Inns_1-name": ("The Anchor",)}, {}, (INN.name,)),
        DescribedTurn("user", "Bye", state | {"Inns_1-name": ("The Anchor",)}, {}, (INN.name,)),
    )
    return DescribedDialogue(f"{start}-{end}", (FERRY, INN), turns)


def steps(dialogue, service):
    return [step for own, step in steps_of(dialogue) if own == service]


@pytest.mark.parametrize("seed", range(10))
def test_slots_that_share_values_get_lists_with_the_true_one_and_its_rival(seed):
    rng = random.Random(seed)
    known = [step for port in PORTS for step in steps(crossing(port, port), FERRY)]
    ports = rng.sample(PORTS, 2)
    for step in steps(crossing(*ports), FERRY):
        start, end, time = InventedLists(known)(step, rng).wordings[0]
        assert set(ports) <= set(start.values) & set(end.values) <= set(PORTS)
        assert time.values == ()


def test_an_added_service_is_on_another_subject_and_from_a_corpus_that_mixes_them():
    sailing, shopping = (DescribedDialogue("", (own,), ()) for own in (OTHER_FERRY, SHOP))
    dialogues = [crossing("Oban", "Mull"), shopping, *[sailing] * 20]
    both, _, *others = with_unrelated_services(dialogues, 1, random.Random(0))
    assert both.services == (FERRY, INN)
    assert {own.services for own in others} == {(OTHER_FERRY, INN)}
    assert list(with_unrelated_services(dialogues, 0, random.Random(0))) == dialogues


def test_a_service_alone_remembers_only_its_own_values():
    last = steps(crossing("Oban", "Mull"), INN)[-1]
    assert len(last.memory.state) == 4
    assert alone(last).memory.state == {"Inns_1-name": "The Anchor"}
