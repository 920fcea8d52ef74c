import gc
import io
import json
import os
import subprocess
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from string import ascii_lowercase, digits
from textwrap import dedent
from typing import NamedTuple

# Before the libraries are imported: tests use no network, and leave nothing in the user's cache.
CACHE = tempfile.TemporaryDirectory(prefix="toda-tests-")
os.environ |= {
    "HF_HOME": CACHE.name,
    "HF_HUB_OFFLINE": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_DATASETS_DISABLE_PROGRESS_BARS": "1",
    "TRANSFORMERS_VERBOSITY": "error",
    "OMP_NUM_THREADS": "1",  # tests run side by side, and torch's threads would fight for the cores
}

import pytest  # noqa: E402
import yaml  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

from invented_corpora import WRITERS, write_corpus  # noqa: E402
from invented_states import BOOKING_SLOTS, SPLITS, rows_of, write_corpora  # noqa: E402
from invented_turns import TURNS  # noqa: E402
from toda_hf.cli import main  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
CLEAN = 'dialogue_id,speaker,text\n007,system,"Polish food, right?"\n007,user,yes\nNA,user,thanks bye\n'


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one line that a refused command ends with."""
        assert self.status != 0
        assert self.out == ""
        *notes, last = self.err.splitlines()
        assert last.startswith("Error: ")
        assert not any(note.startswith(("Error", "Traceback")) for note in notes)
        return last


def toda(*words):
    """Run the `toda` command in this process."""
    status = 0
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            main([str(word) for word in words])
        except SystemExit as exit_:
            status = exit_.code
    return Run(status, out.getvalue(), err.getvalue())


def python(script, *words, without_toda=False, **options):
    """Run a script in a process of its own, and give the JSON of the last line that it prints."""
    hide = "import sys; sys.modules['toda_hf'] = None\n" * without_toda
    done = subprocess.run(
        [sys.executable, "-c", hide + dedent(script), *map(str, words)],
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        **options,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture(scope="module", autouse=True)
def cheap_collections():
    """Every training run collects garbage, and would spend half a second looking over the libraries."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def terminal(monkeypatch):
    """Makes `toda` take its output for a terminal."""

    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(io, "StringIO", Terminal)


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """The dataset, built from the invented corpora."""
    folder = tmp_path_factory.mktemp("dataset")
    for name in WRITERS:
        write_corpus(folder / "raw", name)
    run = toda(
        "build", "--raw", folder / "raw", "--out", folder / "toda", "--no-download", "--corpus", *WRITERS
    )
    assert run.status == 0, run.err
    return folder / "toda"


@pytest.fixture(scope="session")
def state_dataset(tmp_path_factory):
    """The configs of states and of DialoGLUE's text, built from the invented bookings."""
    folder = tmp_path_factory.mktemp("states")
    write_corpora(folder / "raw")
    write_corpus(folder / "raw", "sgd")
    run = toda(
        "build",
        "--raw",
        folder / "raw",
        "--out",
        folder / "toda",
        "--no-download",
        "--corpus",
        "sgd,multiwoz,m2m,dialoglue",
    )
    assert run.status == 0, run.err
    return folder / "toda"


def invented_words():
    from tokenizers.pre_tokenizers import BertPreTokenizer

    texts = [turn[1] for turns in TURNS.values() for turn in turns]
    texts += [row["text"].replace("é", "e") for row in rows_of(SPLITS["train"])]
    return sorted({word for word, _ in BertPreTokenizer().pre_tokenize_str(" ".join(texts).lower())})


@pytest.fixture(scope="session")
def t5(tmp_path_factory):
    """A tiny, untrained T5. Its tokenizer lacks `é`, as the real one lacks many letters."""
    from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer, set_seed

    folder = tmp_path_factory.mktemp("t5")
    words = [*invented_words(), "user", "system", "name", "none", "dontcare", "="]
    pieces = [
        "<pad>",
        "</s>",
        "<unk>",
        "▁",
        *(f"▁{word}" for word in words),
        *ascii_lowercase,
        *digits,
        *":;.,?",
    ]
    pieces += [f"<extra_id_{number}>" for number in reversed(range(100))]
    tokenizer = T5Tokenizer(vocab=[(piece, -1.0) for piece in dict.fromkeys(pieces)])
    set_seed(0)
    sizes = {"d_model": 64, "d_kv": 8, "d_ff": 128, "num_layers": 1, "num_heads": 8}
    config = T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **sizes)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """Saves a tiny, untrained encoder of some architecture, with a tokenizer for the invented turns."""
    from transformers import AutoConfig, AutoModel, BertTokenizer, set_seed

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *invented_words()]
    vocabulary = {word: id_ for id_, word in enumerate(words)}

    def make(model_type):
        folder = tmp_path_factory.mktemp(model_type)
        sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
        set_seed(0)
        config = AutoConfig.for_model(model_type, vocab_size=len(vocabulary), pad_token_id=0, **sizes)
        AutoModel.from_config(config).save_pretrained(folder)
        BertTokenizer(vocab=vocabulary).save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def encoder(make_encoder):
    return make_encoder("bert")


@pytest.fixture(scope="session")
def make_recipe(tmp_path_factory, dataset, encoder):
    """Writes a quick recipe with these keys. Its run goes to `run`, beside it."""

    def make(**keys):
        folder = tmp_path_factory.mktemp("recipe")
        defaults = {
            "base_model": str(encoder),
            "data": str(dataset),
            "config": "universal",
            "output_dir": str(folder / "run"),
            "max_steps": 3,
            "bf16": False,
        }
        (folder / "recipe.yaml").write_text(yaml.safe_dump(defaults | keys))
        return folder / "recipe.yaml"

    return make


@pytest.fixture(scope="session")
def train(make_recipe):
    """Trains by a quick recipe with these keys, and gives the model's folder."""

    def train(**keys):
        recipe = make_recipe(**keys)
        run = toda("train", recipe)
        assert run.status == 0, run.err
        return recipe.parent / "run"

    return train


@pytest.fixture(scope="session")
def tiny_model(train):
    """A tiny context model that has learnt the invented corpora by heart."""
    return train(
        max_steps=200, learning_rate=5e-3, head_learning_rate=5e-3, freeze_embeddings=False, context_size=32
    )


@pytest.fixture(scope="session")
def signalling(tiny_model, tmp_path_factory):
    """The tiny model, with untrained heads for signals and outcomes, and pieces of a sentence or two."""
    from transformers import set_seed

    from toda_hf import ContextTagger
    from toda_hf.data.labels import OUTCOMES, SIGNALS
    from toda_hf.tasks.acts.examples import SPEAKER_SIGNALS

    set_seed(0)
    model = ContextTagger.from_pretrained(tiny_model).with_signals(SIGNALS, SPEAKER_SIGNALS, OUTCOMES)
    model.config.piece_characters = 30
    model.save_pretrained(folder := tmp_path_factory.mktemp("signalling"))
    return folder


@pytest.fixture(scope="session")
def families(train, tiny_model):
    """A tiny trained model of each family."""
    return {"context": tiny_model, "bert": train(model="bert"), "udat": train(model="udat")}


@pytest.fixture(scope="session")
def tracker_keys(state_dataset, t5):
    """For each family of tracker, the keys of a quick recipe."""
    keys = {"data": str(state_dataset), "config": "multiwoz21-states", "max_tokens": 0, "encoder_dropout": 0}
    keys |= {"freeze_embeddings": False, "learning_rate": 1e-2, "head_learning_rate": 1e-2}
    return {"trippy": keys | {"model": "trippy"}, "mintl": keys | {"model": "mintl", "base_model": str(t5)}}


@pytest.fixture(scope="session")
def trippy(train, tracker_keys):
    """A tiny TripPy that has learnt the invented bookings."""
    return train(**tracker_keys["trippy"], max_steps=200, value_noise=0.3)


@pytest.fixture(scope="session")
def mintl(train, tracker_keys):
    keys = {"learning_rate": 5e-3, "lr_scheduler_type": "constant_with_warmup", "max_steps": 450}
    return train(**tracker_keys["mintl"] | keys)


@pytest.fixture(scope="session")
def guided(train, tmp_path_factory):
    """A tiny schema-guided tracker that has learnt the invented bookings, and keeps their slots."""
    log = tmp_path_factory.mktemp("guided") / "bookings.json"
    log.write_text(json.dumps(rows_of(SPLITS["train"])))
    keys = {
        "freeze_embeddings": False,
        "learning_rate": 1e-2,
        "head_learning_rate": 3e-3,
        "encoder_dropout": 0,
    }
    return train(data=str(log), config={}, slots=BOOKING_SLOTS, max_steps=300, **keys)


@pytest.fixture(params=["trippy", "mintl"])
def any_tracker(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def parser():
    if not (find_spec("spacy") and find_spec("en_core_web_sm")):
        (pytest.fail if os.environ.get("TODA_REQUIRE_PARSER") else pytest.skip)(
            "spaCy or its model is missing"
        )


@pytest.fixture
def tag(tiny_model, tmp_path):
    """Runs `toda tag` on a file with this content, or on one that is there already."""

    def tag(content, *flags, name="log.csv"):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return toda("tag", tmp_path / name, "--model", tiny_model, *flags)

    return tag


@pytest.fixture
def read(tmp_path):
    """Runs `toda read` on a file with this text, these bytes or this JSON, or on one that is there."""

    def read(content, *flags, name="log.csv"):
        if content is not None:
            content = content if isinstance(content, str | bytes) else json.dumps(content)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return toda("read", tmp_path / name, *flags)

    return read


def said(run):
    """The speaker and text of each row that `toda read` gave."""
    return [(row["speaker"], row["text"]) for row in run.rows]


def conversations(run):
    """The same without tool events, as a list for each conversation."""
    found = {}
    for row in run.rows:
        if row["speaker"] != "tool":
            found.setdefault(row["dialogue_id"], []).append((row["speaker"], row["text"]))
    return list(found.values())


def tags(run):
    return [(row["acts"], row["scores"]) for row in run.rows]
