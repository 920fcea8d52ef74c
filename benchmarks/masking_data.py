"""Public conversations in which the personal data is known, for `masking.py`.

Each corpus has a `dev` part, on which the rules were tuned, and a `test` part, on which they were not.
"""

import csv
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from faker import Faker

OTHER = "other"  # personal data of no kind that is scored, which it is not wrong to mask
# MultiDoGO puts a space between letters and digits, as in `a 4 g 4 f 3`. Such codes are scored apart.
SPLIT, NUMBERS = "split code", ("phone", "card", "account", "order")

MULTIDOGO_SLOTS = {
    "name": "name",
    "phone": "phone_number phonenumber",
    "card": "card_number",
    "account": "account_number target_account_number account_id ssn policyid",
    "order": "booking_confirmation_number claimid",
    "street": "address",
    # The corpus took the @ and the dots out of its emails.
    OTHER: "email_address password username company_name current_zipcode new_zipcode item_code",
}
TAU_KEYS = {
    "name": "first_name last_name full_name",
    "email": "email",
    "phone": "phone_number",
    "card": "last_four account_number_last_4 payment_method_id payment_id",
    "account": "user_id customer_id line_id",
    "order": "order_id reservation_id bill_id tracking_id",
    "street": "address1 street",
}
STAR_KEYS = {
    "name": "PatientName RenterName CustomerName FullName HostName GuestName UserName",
    "account": "AccountNumber PIN",
}
# Faker's method for each kind, and the countries whose formats each split has.
INVENTED = {
    "email": "free_email",
    "phone": "phone_number",
    "card": "credit_card_number",
    "account": "iban",
    "link": "uri",
    "IPv4": "ipv4",
    "IPv6": "ipv6",
}
LOCALES = {"dev": "en_US en_GB de_DE", "test": "en_AU en_CA en_IN fr_FR nl_NL es_ES it_IT pt_BR"}
SENTENCES = ("{}", "It is {}.", "Sure, {}, thanks", "Please use the new one ({}) from now on.")
# What stands in WMT24's chats where personal data was.
WMT_MARK = re.compile(
    r"PRS[-_]ORG|NAME-[MFN]\w*|\b(?:EMAIL|URL|PHONENUMBER|ALPHANUMERICID|CREDITCARD|IBAN)\w*"
)


class Text(NamedTuple):
    """A turn, with the start, end and kind of each piece of personal data in it."""

    text: str
    entities: list[tuple[int, int, str]]


Conversations = Iterator[list[Text]]


def multidogo(folder: Path, split: str) -> Conversations:
    """Give customers' turns, typed by people and lower-cased, with the slots that people marked in them."""
    kinds = _kind_by_key(MULTIDOGO_SLOTS)
    for path in sorted(folder.glob(f"multidogo/data/paper_splits/*turn_level/*/{split}.tsv")):
        with path.open(newline="", encoding="utf-8") as file:
            rows = csv.DictReader(file, delimiter="\t")
            for _, turns in groupby(rows, lambda row: row["conversationId"]):
                yield [_from_slots(row["utterance"], row["slot-labels"].split(), kinds) for row in turns]


def tau(folder: Path, split: str) -> Conversations:
    """Give LLM agents' turns. The tools' results say what is personal, and the masker is not shown them."""
    if split == "dev":
        runs = [
            run["traj"] for run in _load(folder / "tau-bench/historical_trajectories/gpt-4o-airline.json")
        ]
    else:
        paths = [path for path in sorted(folder.glob("tau2-bench/results/*")) if "airline" not in path.name]
        runs = [run["messages"] for path in paths for run in _load(path)["simulations"]]
    kinds = _kind_by_key(TAU_KEYS)
    for messages in runs:
        results = " ".join(own["content"] or "" for own in messages if own["role"] == "tool")
        pairs = re.findall(r'"(\w+)": \[?"([^"]+)"', results)
        values = {value: kinds[key] for key, value in pairs if key in kinds}
        turns = [own["content"] for own in messages if own["role"] in ("user", "assistant")]
        yield [_from_values(text, values) for text in turns if text]


def star(folder: Path, split: str) -> Conversations:
    """Give chats between people. What the agent entered into its forms says what is personal."""
    kinds = _kind_by_key(STAR_KEYS)
    for path in sorted(folder.glob("star/dialogues/*.json"))[split == "test" :: 6]:
        events = _load(path)["Events"]
        fields = [own for event in events if event["Action"] == "query" for own in event["Constraints"]]
        values = {
            value.strip('" '): kinds[key] for own in fields for key, value in own.items() if key in kinds
        }
        turns = [event["Text"] for event in events if event["Action"] in ("utter", "pick_suggestion")]
        yield [_from_values(text, values) for text in turns]


def coffee(folder: Path, split: str) -> Conversations:
    """Give Taskmaster's coffee orders, which are full of products' names and taken to hold no person's."""
    for order in _load(folder / f"taskmaster/TM-4-2024/data/data_0{int(split == 'test')}.json"):
        yield [Text(turn["text"], []) for turn in order["utterances"]]


def flodial(folder: Path, split: str) -> Conversations:
    """Give chats about broken cars and laptops, which are taken to hold no personal data."""
    for chat in list(_load(folder / "flodial/dialogs/test_dialogs.json").values())[split == "test" :: 2]:
        yield [Text(turn["utterance"], []) for turn in chat["utterences"]]


def real_chats(folder: Path, split: str, key: str = "text") -> Conversations:
    """Give real support chats, from which their publisher took the personal data. All are test data."""
    lines = (folder / "wmt24chat/validation.jsonl").read_text(encoding="utf-8").splitlines()
    for line in lines if split == "test" else ():
        texts = (turn[key] for turn in json.loads(line)["turns"])
        yield [Text(text, [(*mark.span(), OTHER) for mark in WMT_MARK.finditer(text)]) for text in texts]


def invented(folder: Path, split: str) -> Conversations:
    """Give Faker's values in the formats of several countries, for the kinds that the corpora lack."""
    for locale in LOCALES[split].split():
        faker = Faker(locale)
        faker.seed_instance(f"{split} {locale}")
        for sentence in SENTENCES * 5:
            for _ in range(2):  # so that `--every 2` leaves out no sentence
                values = {getattr(faker, method)(): kind for kind, method in INVENTED.items()}
                yield [_from_values(sentence.format(value), {value: kind}) for value, kind in values.items()]


CORPORA: dict[str, Callable[[Path, str], Conversations]] = {
    "MultiDoGO": multidogo,
    "tau": tau,
    "STAR": star,
    "Taskmaster": coffee,
    "FloDial": flodial,
    "WMT24": real_chats,
    "WMT24, not English": partial(real_chats, key="other_text"),
    "Faker": invented,
}
# In these, any other word that is masked is masked wrongly.
FULLY_MARKED = ("MultiDoGO", "Taskmaster", "FloDial", "WMT24", "WMT24, not English")


def _from_slots(text: str, slots: list[str], kinds: dict[str, str]) -> Text:
    entities = []
    words = zip(re.finditer(r"\S+", text), slots, strict=False)
    for slot, group in groupby(words, lambda pair: pair[1]):
        own = [word for word, _ in group]
        if slot in kinds:
            start, end = own[0].start(), own[-1].end()
            is_split = kinds[slot] in NUMBERS and re.search(r"[a-z] \d|\d [a-z]", text[start:end])
            entities.append((start, end, SPLIT if is_split else kinds[slot]))
    return Text(text, entities)


def _from_values(text: str, values: dict[str, str]) -> Text:
    entities: list[tuple[int, int, str]] = []
    for value in sorted(filter(None, values), key=len, reverse=True):
        for match in re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.IGNORECASE):
            if not any(start < match.end() and match.start() < end for start, end, _ in entities):
                entities.append((*match.span(), values[value]))
    return Text(text, entities)


def _kind_by_key(keys: dict[str, str]) -> dict[str, str]:
    return {key: kind for kind, own in keys.items() for key in own.split()}


def _load(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
