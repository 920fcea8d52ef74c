"""Invented bookings with their states, and lone utterances, as raw corpora in the publishers' own formats."""

import random

from invented_corpora import write

AREAS = ["quay", "hills", "old town"]
FOODS = ["polish", "nepalese", "cornish"]
NAMES = ["Wawel", "Keel House", "Café Orla"]
TIMES = ["10:30", "12:15", "19:45"]
UNSEEN = "Find me a ferry."  # a turn of the invented SGD, whose test split has it
BOOKING_SLOTS = {
    "restaurant-area": "the area of the restaurant",
    "restaurant-food": {"description": "which food", "values": FOODS},
    "restaurant-name": "the name of the restaurant",
    "restaurant-time": "the time of the table",
    "hotel-area": "the area of the hotel",
    "hotel-parking": ["yes", "no"],
}


def booking(area="quay", food="polish", name="Wawel", time="10:30", cancels=True):
    """`(speaker, text, state or offers)`, with every way for a slot to change."""
    asked = {"restaurant-area": area}
    chosen = asked | {"restaurant-food": food}
    booked = chosen | {"restaurant-name": name, "restaurant-time": time}
    lodged = booked | {"hotel-area": area, "hotel-parking": "yes"}
    untimed = {slot: value for slot, value in lodged.items() if slot != "restaurant-time"}
    return [
        ("user", f"I need a restaurant in the {area}.", asked),
        ("system", "Which food would you like?", {}),
        ("user", "Any food will do." if food == "dontcare" else f"I want {food} food today.", chosen),
        ("system", f"{name} is good. Shall I book it?", {"restaurant-name": name}),
        ("user", f"Yes, book a table at {time}.", booked),
        ("system", "Done. Anything else?", {}),
        ("user", "A hotel in the same area, with parking.", lodged),
        ("system", "Of course.", {}),
        ("user", "I do not need the time.", untimed) if cancels else ("user", "Thanks, bye.", lodged),
        ("system", "Goodbye.", {}),
    ]


def bookings(count, seed):
    rng = random.Random(seed)
    choices = (AREAS, [*FOODS, "dontcare"], NAMES, TIMES, [True, False])
    return [booking(*map(rng.choice, choices)) for _ in range(count)]


def rows_of(dialogues):
    """As a user's own table would hold them."""
    return [
        {
            "dialogue_id": f"d{n}",
            "speaker": speaker,
            "text": text,
            "state": state if speaker == "user" else None,
        }
        for n, turns in enumerate(dialogues)
        for speaker, text, state in turns
    ]


SPLITS = {"train": bookings(27, 0), "dev": bookings(3, 1), "test": bookings(4, 2)}


def multiwoz(folder, acts_apart):
    def metadata(state):
        domains = {"restaurant": {"semi": {"name": "not mentioned"}, "book": {"booked": [], "time": ""}}}
        domains |= {"hotel": {"semi": {}, "book": {}}, "hospital": {"semi": {"department": "ears"}}}
        for slot, value in state.items():
            domain, name = slot.split("-")
            domains[domain]["book" if name == "time" else "semi"][name] = value.replace(
                "dontcare", "dont care"
            )
        return domains

    data, apart = {}, {}
    for split, dialogues in SPLITS.items():
        for number, turns in enumerate(dialogues):
            log = data.setdefault(f"{split}{number}.json", {"log": []})["log"]
            for at, ((_, said, state), (_, answer, offers)) in enumerate(
                zip(turns[::2], turns[1::2], strict=True)
            ):
                acts = (
                    {"Restaurant-Recommend": [["Name", name] for name in offers.values()]} if offers else {}
                )
                log += [{"text": said, "metadata": {}}, {"text": answer, "metadata": metadata(state)}]
                log[-1] |= {} if acts_apart else {"dialog_act": acts}
                apart.setdefault(f"{split}{number}", {})[str(at + 1)] = acts or "No Annotation"
    write(folder / "data.json", data)
    if acts_apart:
        write(folder / "dialogue_acts.json", apart)
    for name, split in (("valListFile", "dev"), ("testListFile", "test")):
        ids = "\n".join(key for key in data if key.startswith(split))
        write(folder / f"{name}.{'json' if acts_apart else 'txt'}", ids)


def m2m(folder):
    def exchanges(turns):
        found = [{}]
        for speaker, text, state in turns[:-1]:
            found += [{}] * (speaker == "system")
            found[-1][f"{speaker}_utterance"] = {"text": text, "tokens": text.split(), "slots": []}
            found[-1][f"{speaker}_acts"] = []
            if speaker == "user":
                found[-1]["dialogue_state"] = [
                    {"slot": s.replace("-", "_"), "value": v} for s, v in state.items()
                ]
        return found

    for domain in ("sim-M", "sim-R"):
        for split, dialogues in SPLITS.items():
            own = [{"dialogue_id": f"{domain}_{n}", "turns": exchanges(t)} for n, t in enumerate(dialogues)]
            write(folder / domain / f"{split}.json", own)


def dialoglue(raw):
    def inputs(*texts):
        return [{"userInput": {"text": text}} for text in texts]

    write(raw / "banking77" / "train.csv", 'text,category\n"My card, please",card\n')
    write(
        raw / "clinc150" / "data_full.json", {"train": [["set a timer", "t"]], "test": [["held back", "t"]]}
    )
    write(raw / "hwu64" / "KFold_1" / "trainset" / "alarm.csv", "answerid;answer_from_anno\n1;wake me\n")
    write(raw / "restaurant8k" / "train_0.json", inputs("a table for six"))
    write(raw / "dstc8_span" / "Buses_1" / "train_0.json", inputs("Find me a bus.", UNSEEN.lower()))
    write(raw / "top" / "train.tsv", "Is it far?\tIs it far ?\t[IN:GET_DISTANCE Is it far ? ]\n")


def write_corpora(raw):
    multiwoz(raw / "multiwoz20", acts_apart=True)
    multiwoz(raw / "multiwoz21", acts_apart=False)
    m2m(raw / "m2m")
    dialoglue(raw)
