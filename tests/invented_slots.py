"""Invented corpora whose slots have descriptions, in the publishers' own formats."""

from invented_corpora import write
from invented_states import multiwoz
from toda_hf.corpora.states import SLOTS

WRITTEN = """\
# key cutting
- copies: how many keys | 1 | 2
- day: when to collect them
- note: what to engrave
##
u | a pair please,\\nmarked Shed | copies=2 | note=Shed
s | Ready on Friday? | day=Friday
u | any sooner?
u | fine. no engraving after all | day=Friday | note=
u | actually any day | day=dontcare
"""


def sgd(folder, rewordings):
    def schema(name, mark):
        slots = [
            {"name": mark + slot, "description": f"{mark}The {slot}", "is_categorical": slot == "seats"}
            | {"possible_values": ["1", "2"]}
            for slot in ("fare", "port", "seats")
        ]
        intent = {"required_slots": [mark + "port"], "optional_slots": {mark + "seats": "1"}}
        return {
            "service_name": name + mark,
            "description": f"{mark}Boats",
            "slots": slots,
            "intents": [intent],
        }

    def user(text, service, **state):
        frame = {"service": service, "actions": [], "state": {"slot_values": state}}
        return {"speaker": "USER", "utterance": text, "frames": [frame]}

    def system(text, service, *acts):
        actions = [{"act": act, "slot": slot, "values": values} for act, slot, *values in acts]
        return {"speaker": "SYSTEM", "utterance": text, "frames": [{"service": service, "actions": actions}]}

    for split, other in (("train", "Barges_1"), ("dev", "Barges_1"), ("test", "Rafts_1")):
        turns = [
            user("A ferry to St Ives.", "Ferries_1", port=["St Ives", "Saint Ives"]),
            system("It is $9. One seat?", "Ferries_1", ("OFFER", "fare", "$9"), ("REQUEST", "seats", "1")),
            user("And a boat from anywhere.", other, port=["dontcare"]),
            system("One seat or two?", other, ("REQUEST", "seats", "1", "2")),
        ]
        names = ["Ferries_1", other]
        write(
            folder / split / "dialogues_001.json", [{"dialogue_id": "1", "services": names, "turns": turns}]
        )
        write(folder / split / "schema.json", [schema(name, "") for name in names])
        write(rewordings / "sgd_x/data/v1" / split / "schema.json", [schema(name, "x") for name in names])


def m2m(folder):
    span = {"slot": "time", "start": 1, "exclusive_end": 2}
    exchange = {
        "system_utterance": {"text": "at noon ?", "tokens": ["at", "noon", "?"], "slots": [span]},
        "user_utterance": {"text": "yes", "tokens": ["yes"], "slots": []},
        "system_acts": [],
        "user_acts": [],
        "dialogue_state": [{"slot": "time", "value": "noon"}],
    }
    for domain in ("sim-M", "sim-R"):
        for split in ("train", "dev", "test"):
            write(folder / domain / f"{split}.json", [{"dialogue_id": domain, "turns": [exchange]}])


def multiwoz_schema(folder):
    slots = [
        {"name": key.replace("-time", "-booktime"), "description": f"the {key}", "is_categorical": False}
        | ({"is_categorical": True, "possible_values": ["yes", "no"]} if key == "hotel-parking" else {})
        for key in sorted(SLOTS)
    ]
    write(folder / "data/MultiWOZ_2.2/schema.json", [{"description": "a town", "slots": slots}])


def star(folder):
    def said(agent, text):
        return {"Agent": agent, "Action": "utter", "Text": text}

    def query(**values):
        constraints = [{name: value} for name, value in values.items()]
        return {"Agent": "Wizard", "Action": "query", "APIName": "party_plan", "Constraints": constraints}

    inputs = [{"Name": name} for name in ("Name", "HostName", "NumberGuests")]
    inputs += [
        {"Name": "Day", "Categories": ["Monday", "Friday"]},
        {"Name": "StartTimeHour", "Categories": [f"{hour} pm" for hour in range(1, 13)]},
    ]
    write(folder / "apis/apis/party_plan.json", {"input": inputs})
    events = [
        said("User", "A party on friday at 6PM"),
        said("Wizard", "On Friday, for how many?"),
        said("User", "six of us"),
        query(
            Day='api.is_equal_to("Friday")', StartTimeHour='"6 pm"', NumberGuests="6", RequestType='"Book"'
        ),
        said("User", "Make that Monday."),
        query(Day='"Monday"', StartTimeHour='"6 pm"'),
    ]
    for id_, own in enumerate([events, [*events, query(HostName='"Orla"')]]):
        record = {"DialogueID": id_, "Scenario": {"MultiTask": False}, "Events": own}
        write(folder / "dialogues" / f"{id_}.json", record)


def multidogo(folder):
    rows = [
        ("conversationId", "turnNumber", "utterance", "slot-labels"),
        ("kept", "10.0", "zq 41", "claimid claimid"),
        ("kept", "2.0", "orla keel", "name name"),
        ("kept", "11.0", "thanks", "O"),
        ("cut", "1", "zq 41", "O claimid"),
        ("miscounted", "1", "orla keel", "name"),
        ("empty", "1", "hello", "O"),
    ]
    write(folder / "splits_annotated_at_turn_level/insurance/train.tsv", "\n".join(map("\t".join, rows)))


def nlupp(folder):
    slots = {
        name: {"description": f"Which {name}?", "domain": [domain]}
        for name, domain in (("date", "general"), ("rooms", "hotels"), ("company_name", "banking"))
    }
    write(folder / "nlupp/data/ontology.json", {"slots": slots})
    said = [{"text": "two rooms", "slots": {"rooms": {"text": "two", "value": 2}}}, {"text": "hello"}]
    write(folder / "nlupp/data/hotels/fold0.json", said)


def write_corpora(raw):
    sgd(raw / "sgd", rewordings=raw / "sgd")
    m2m(raw / "m2m")
    multiwoz(raw / "multiwoz21", acts_apart=False)
    multiwoz_schema(raw / "multiwoz22-schema")
    star(raw / "star")
    multidogo(raw / "multidogo")
    nlupp(raw / "nlupp")
