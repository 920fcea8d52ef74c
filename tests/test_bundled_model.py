"""The model in the package, on invented chats far from its corpora. Their labels are model-labelled."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from safetensors import safe_open

from conftest import ROOT, python, toda
from toda_hf import ACTS, DEFAULT_MODEL, Tagger


@pytest.fixture(scope="module")
def tagger():
    return Tagger()


def acts(tagger, *texts):
    """Of the last turn, which is the user's."""
    speakers = ["user", "system"] * len(texts)
    turns = [{"speaker": speaker, "text": text} for speaker, text in zip(speakers, texts[::-1], strict=False)]
    return set(tagger.tag(turns[::-1])[-1]["acts"])


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Please confirm: send 50 pounds to your savings account.", "yes", {"affirm"}),
        ("The engineer will come on Monday.", "okay", {"ack"}),
        ("Shall I book it?", "no", {"user-negate"}),
        ("Is there anything else I can help with?", "no", {"user-negate"}),
    ],
)
def test_an_answer_means_what_its_question_makes_it(tagger, question, answer, expected):
    assert acts(tagger, "I need some help with a booking.", question, answer) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hey", {"user-hi"}),
        ("thx", {"thank_you"}),
        ("how much is the late fee", {"request"}),
        ("my card got blocked", {"inform"}),
        ("COULD YOU SAY THAT AGAIN", {"repeat"}),
    ],
)
def test_a_lone_turn(tagger, text, expected):
    assert acts(tagger, text) == expected


@pytest.mark.parametrize(
    ("before", "speaker", "text", "expected"),
    [
        ("Hi", "system", "Hope you're doing well", {"sys-hi"}),
        ("Hi", "system", "How can I help?", {"sys-hi"}),
        ("Hi", "system", "Your reservation has been successfully cancelled.", {"sys-notify-success"}),
        ("Hi", "system", "Sorry for the wait, one moment please", {"apology", "hold"}),
        ("Hello", "user", "What should I do?", {"request"}),
        ("Hello", "user", "My parcel never came.", {"inform", "problem"}),
        ("Did that work?", "user", "👍", {"affirm"}),
        ("Did that work?", "user", "👎", {"user-negate"}),
    ],
)
def test_everyday_turns_of_a_support_chat(tagger, before, speaker, text, expected):
    session = tagger.session()
    session.add("user" if speaker == "system" else "system", before)
    turn = session.add(speaker, text)
    assert {*turn["acts"], *turn["signals"]} == expected


def test_it_reads_the_middle_of_a_long_message(tagger):
    facts = "The plan includes twelve channels and costs nine pounds a month. " * 15
    texts = [facts * 2, f"{facts}I am very sorry for the trouble. {facts}"]
    signals = [tagger.tag([{"speaker": "system", "text": text}])[0]["signals"] for text in texts]
    assert signals == [[], ["apology"]]


def test_a_help_desks_chats():
    (result,) = toda("evaluate", "--data", ROOT / "examples" / "labelled_chats.csv", "--json").json["results"]
    assert result["micro_f1"] > 0.85


def test_the_example_bot_moves_on_and_books():
    script = ROOT / "examples" / "bot_loop.py"
    said = subprocess.check_output(
        [sys.executable, script], input="got another one?\nsounds good\n", text=True
    )
    assert said.splitlines()[-1] == "bot: Your delivery is booked for Saturday at noon."


def test_it_is_a_whole_checkpoint_in_half_precision(tagger, tmp_path):
    folder = Path(DEFAULT_MODEL)
    assert tagger.labels == list(ACTS)
    with safe_open(folder / "model.safetensors", "pt") as weights:
        assert {weights.get_slice(name).get_dtype() for name in weights.keys()} == {"F16"}  # noqa: SIM118
    assert (folder / "model.safetensors").stat().st_size < 50_000_000
    assert (folder / "README.md").read_text() == (ROOT / "model_cards" / "toda-default.md").read_text()


@pytest.mark.slow
def test_a_wheel_tags_and_reports_outside_the_checkout_and_its_model_needs_no_toda(tagger, tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "toda_hf", source / "toda_hf", symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools import build_meta; print(json.dumps(build_meta.build_wheel('dist')))"
    wheel = source / "dist" / python(f"import json; {build}", cwd=source)
    assert wheel.stat().st_size < 100_000_000  # the most that PyPI takes
    zipfile.ZipFile(wheel).extractall(tmp_path)

    (tmp_path / "log.txt").write_text("User: thanks bye")
    command = """
        import toda_hf.cli
        assert toda_hf.DEFAULT_MODEL.startswith(__import__("os").getcwd())
        toda_hf.cli.main(["report", "log.txt", "--model", "fast"])
        toda_hf.cli.main(["tag", "log.txt"])
    """
    plain = """
        import json
        from transformers import pipeline
        tag = pipeline("dialogue-acts", model="toda_hf/default_model", trust_remote_code=True)
        print(json.dumps(tag([{"speaker": "user", "text": "thanks bye"}])[0]))
    """
    turns = [python(command, cwd=tmp_path), python(plain, without_toda=True, cwd=tmp_path)]
    assert turns[0]["acts"] == turns[1]["acts"]
    for turn, own in zip(turns, [tagger, Tagger(backend="torch")], strict=True):
        (expected,) = own.tag([{"speaker": "user", "text": "thanks bye"}])
        assert turn["scores"] == pytest.approx(expected["scores"], abs=2e-4)
