"""The support corpus: the conversations and labels in the package, and the configs built from them."""

import json
import shutil
from collections import Counter
from functools import cache

import pytest
from datasets import get_dataset_config_names, load_dataset

from conftest import toda
from invented_corpora import write, write_corpus
from toda_hf import ACTS, TodaError, augment_turns
from toda_hf.corpora.support import files, reading
from toda_hf.corpora.support.files import read_labellings, read_written
from toda_hf.data.labels import OUTCOMES, SIGNALS, may_perform

WRITTEN = "## handed-off\nu inform problem | It broke.\\nSee \\\\nas | C:.\ns | Oh dear.\n"


def test_the_package_has_enough_labelled_turns_and_enough_of_each_signal():
    written = list(read_written())
    turns = [(turn.speaker, turn.labels) for dialogue in written for turn in dialogue.turns]
    for publisher in reading.LABELLED:
        turns += [turn for labelling in read_labellings(publisher.name).values() for turn in labelling.turns]
    counts = Counter(label for _, labels in turns for label in set(labels))
    assert len(turns) >= 40_000
    assert {signal: counts[signal] for signal in SIGNALS if counts[signal] < 500} == {}
    assert all(may_perform(speaker, label) for speaker, labels in turns for label in labels)
    assert counts.keys() <= {*ACTS, *SIGNALS}
    assert {dialogue.outcome for dialogue in written} == set(OUTCOMES)
    assert all(dialogue.turns for dialogue in written)
    assert 0.89 < sum(dialogue.split == "train" for dialogue in written) / len(written) < 0.95


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A folder that stands in for the package's own files."""
    monkeypatch.setattr(files, "FOLDER", tmp_path / "package")
    monkeypatch.setattr(reading, "read_labellings", cache(read_labellings.__wrapped__))
    write(files.FOLDER / "written" / "live-shop-01.txt", WRITTEN)
    return files.FOLDER


def build(folder, *more):
    words = ["--raw", folder / "raw", "--out", folder / "toda", "--no-download"]
    return toda("build", *words, "--corpus", "support", *more)


def rows(folder, config):
    """Return the rows of all splits by their text, with the acts and signals together as names."""
    found = {}
    for split in load_dataset(str(folder / "toda"), config).values():
        acts, signals = (split.features[column].feature for column in ("labels", "signals"))
        for row in split:
            names = (
                None
                if row["labels"] is None
                else acts.int2str(row["labels"]) + signals.int2str(row["signals"])
            )
            found[row["text"]] = row | {"names": names}
    return found


def write_star(raw, id_, *said):
    events = [{"Agent": "UserGuide", "Action": "instruct", "Text": "Not a turn."}]
    for agent, text, label in said:
        action = {"Action": "pick_suggestion", "ActionLabel": label} if label else {"Action": "utter"}
        events.append({"Agent": agent, "Text": text} | action)
    write(raw / "star" / "dialogues" / f"{id_}.json", {"DialogueID": id_, "Events": events})


def test_written_conversations_need_no_raw_files_and_stay_out_of_universal(package, tmp_path):
    write_corpus(tmp_path / "raw", "sgd")
    run = build(tmp_path, "sgd")
    assert "Leaving STAR out" in run.err
    assert "which its publisher does not offer" in run.err
    assert get_dataset_config_names(str(tmp_path / "toda"))[-1] == "support"
    assert set(load_dataset(str(tmp_path / "toda"), split="train")["corpus"]) == {"sgd"}
    first, second = rows(tmp_path, "support").values()
    assert (first["text"], first["names"]) == ("It broke.\nSee \\\\nas | C:.", ["inform", "problem"])
    assert [second[key] for key in ("speaker", "names", "outcome", "source", "corpus")] == [
        "system",
        [],
        "handed-off",
        "live-shop",
        "support",
    ]
    card = (tmp_path / "toda" / "README.md").read_text(encoding="utf-8")
    assert "| `live-shop` | model-written | model-labelled | Apache-2.0 | 1 | 2 | whole |" in card
    assert "| MIT | 0 | 0 | **partial**" in card
    assert (
        f"data/support/{next(read_written()).split}.parquet"
        in toda("push", tmp_path / "toda", "a/b", "--dry-run").out
    )


def test_a_new_file_moves_no_conversation_to_another_split(package):
    write(package / "written" / "call-02.txt", WRITTEN * 200)
    before = {dialogue.id: dialogue.split for dialogue in read_written()}
    write(package / "written" / "call-01.txt", WRITTEN * 200)
    assert before.items() < {dialogue.id: dialogue.split for dialogue in read_written()}.items()
    assert set(before.values()) == {"train", "validation", "test"}


@pytest.mark.parametrize("line", ["u hold | Wait.", "s infrom | So.", "x | Hi.", "u inform", "## done"])
def test_a_faulty_line_is_named(package, line):
    write(package / "written" / "bad-01.txt", f"## resolved\n{line}\n")
    with pytest.raises(TodaError, match=r"bad-01\.txt, line 2"):
        list(read_written())


def test_labels_are_joined_with_each_publishers_text(package, tmp_path):
    raw = tmp_path / "raw"
    for publisher in reading.LABELLED:
        outcome = "" if publisher.name == "twitter-cdp" else " resolved"
        write(package / "labels" / f"{publisher.name}-01.txt", f"## 7{outcome}\n0 u chasing\n1 s ack hold\n")
    tweets = [{"speaker": "user", "text": "twitter-cdp?"}, {"speaker": "system", "text": "twitter-cdp!"}]
    write(raw / "twitter-cdp" / "dialogues.jsonl", json.dumps({"dialogue_id": "7", "turns": tweets}))
    write_star(raw, 7, ("User", "star?", None), ("Wizard", "star!", "hello"))
    said = [{"speaker": "user", "utterance": "flodial?"}, {"speaker": "agent", "utterance": "flodial!"}]
    write(raw / "flodial/dialogs/test_dialogs.json", {"7": {"utterences": said}, "8": {"utterences": said}})
    customer = {"speaker": "customer", "source": "Hallo?", "target": "bcontrast?"}
    agent = {"speaker": "agent", "source": "bcontrast!", "target": "Gleich!"}
    write(raw / "bcontrast" / "train.json", {"7": [customer, agent]})
    said = [("user", "tau2-bench?"), ("assistant", None), ("tool", "{}"), ("assistant", "tau2-bench!")]
    messages = [{"role": role, "content": content} for role, content in said]
    write(raw / "tau2-bench/results/run.json", {"simulations": [{"id": "7", "messages": messages}]})
    write_star(raw, 8, ("User", "Unlabelled.", None))

    assert build(tmp_path).status == 0
    found = rows(tmp_path, "support")
    assert len(found) == 12
    for name in (publisher.name for publisher in reading.LABELLED):
        assert (found[f"{name}?"]["names"], found[f"{name}!"]["names"]) == (["chasing"], ["ack", "hold"])
        assert found[f"{name}!"]["source"] == name
        assert found[f"{name}!"]["outcome"] == (None if name == "twitter-cdp" else "resolved")
    assert list(rows(tmp_path, "support-mapped")) == ["Unlabelled."]

    write_star(raw, 7, ("Wizard", "star!", "hello"), ("User", "star?", None))
    assert "Conversation 7 of STAR has other turns" in build(tmp_path).error

    shutil.rmtree(raw / "star")
    assert "has support with STAR, which this build would lose" in build(tmp_path).err
    assert rows(tmp_path, "support") == found


def test_mapped_rows_say_which_labels_they_settle(package, tmp_path):
    raw = tmp_path / "raw"
    said = [("User", "Hi.", None), ("Wizard", "Your code?", "bank_ask_pin"), ("Wizard", "Typed.", None)]
    write_star(raw, 1, *said, ("Wizard", "Alas, no.", "hotel_reservation_failed"))
    write(
        raw / "multidogo/splits_annotated_at_sentence_level/media/dev.tsv",
        "conversationId\tturnNumber\tsentenceNumber\tutterance\tintent\n"
        "c\t10\t0\tno thanks\trejection\nc\t2\t0\tok\tconfirmation\nc\t4\t0\tpardon me\toutofdomain\n",
    )
    examples = [{"text": "Yes, a person.", "intents": ["affirm", "handoff"]}, {"text": "At six."}]
    write(raw / "nlupp/nlupp/data/hotels/fold0.json", examples)
    assert build(tmp_path).status == 0
    found = rows(tmp_path, "support-mapped")

    assert {text: row["names"] for text, row in found.items()} == {
        "Hi.": None,
        "Your code?": ["request", "identity-check"],
        "Typed.": None,
        "Alas, no.": ["sys-notify-failure", "apology"],
        "ok": [],
        "pardon me": None,
        "no thanks": ["user-negate"],
        "Yes, a person.": ["affirm", "wants-human"],
        "At six.": [],
    }
    assert [found[text]["turn_id"] for text in ("ok", "pardon me", "no thanks")] == [0, 1, 2]
    assert {"affirm", "ack"}.isdisjoint(found["ok"]["judged"])
    assert "thank_you" not in found["no thanks"]["judged"]
    assert "wants-human" in found["At six."]["judged"]
    for row in found.values():
        assert set(row["names"] or ()) <= set(row["judged"])
        assert bool(row["judged"]) == (row["names"] is not None)
        assert all(may_perform(row["speaker"], label) for label in row["judged"])


def test_joined_turns_have_the_signals_of_all_their_parts():
    turns = [
        {
            "dialogue_id": "a",
            "speaker": "user",
            "text": "So.",
            "labels": [],
            "signals": signals,
            "judged": judged,
        }
        for signals, judged in [([1], ["bye", "ack"]), ([], ["bye"]), ([0], ["ack", "bye"])]
    ]
    joined = augment_turns(turns, "sequential")[-1]
    assert (joined["signals"], joined["judged"]) == ([0, 1], ["bye"])
