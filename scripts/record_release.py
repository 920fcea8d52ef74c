"""Records what a release promises, for `tests/test_released.py`: its surface, its files and its answers.

Run it on the release's own code, from the root of this repository:

    mkdir ../release && git archive 37ac6fa | tar -x -C ../release
    PYTHONPATH=../release python scripts/record_release.py tests/released/v1

A record is never rewritten to make a test pass. A later release gets a folder of its own.
"""

import csv
import json
import shutil
import sys
import tarfile
from contextlib import chdir
from pathlib import Path
from string import ascii_lowercase, digits
from tempfile import TemporaryDirectory

import toda_hf

RELEASE = Path(toda_hf.__file__).parents[1]
# The invented corpora are the release's own, and the questions are today's.
sys.path[:0] = [str(RELEASE / "tests"), str(Path(__file__).resolve().parents[1] / "tests")]

import invented_corpora  # noqa: E402
import invented_states  # noqa: E402
import released_probes as probes  # noqa: E402
from conftest import invented_words  # noqa: E402

PICKLES = (".bin", ".pt", ".pth")
LEARNING = {"learning_rate": 1e-2, "head_learning_rate": 1e-2, "freeze_embeddings": False}


def write_data() -> None:
    """Build the dataset from the invented corpora, and write a small log."""
    invented_states.write_corpora(Path("raw"))
    for name in ("sgd", "dstc"):
        invented_corpora.write_corpus(Path("raw"), name)
    corpora = ["sgd", "dstc", "multiwoz21", "sim-m"]
    probes.run("build", "--out", "dataset", "--no-download", "--corpus", *corpora)
    shutil.rmtree("raw")
    with Path("log.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["dialogue_id", "speaker", "text"])
        writer.writeheader()
        writer.writerows({"dialogue_id": "ab"[at // 4]} | turn for at, turn in enumerate(probes.TURNS))


def write_base_models() -> None:
    """Save the untrained BERT and T5 that the runs start from."""
    import transformers  # after conftest, which keeps it off the network

    transformers.set_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *invented_words()]
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.AutoConfig.for_model("bert", vocab_size=len(words), **sizes)
    config.max_position_embeddings = 256
    transformers.AutoModel.from_config(config).save_pretrained("encoder")
    transformers.BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained("encoder")

    known = [*invented_words(), "user", "system", "name", "none", "dontcare", "="]
    pieces = ["<pad>", "</s>", "<unk>", "▁", *(f"▁{word}" for word in known), *ascii_lowercase, *digits]
    pieces += [*":;.,?", *(f"<extra_id_{number}>" for number in reversed(range(100)))]
    tokenizer = transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in dict.fromkeys(pieces)])
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4}
    config = transformers.AutoConfig.for_model("t5", vocab_size=len(tokenizer), **sizes)
    config.decoder_start_token_id = 0
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained("t5")
    tokenizer.save_pretrained("t5")


def train_taggers() -> None:
    """Train a tagger of each family, one with an added head, and one on a user's own labels."""
    universal = LEARNING | {"config": "universal", "max_steps": 60}
    probes.train("context", context_size=16, **universal)
    probes.train("bert", model="bert", **universal)
    added = universal | {"config": "sgd-original", "single_label": False}
    probes.train("added-head", base_model="context", head="add", **added)
    rows = [
        turn | {"dialogue_id": str(number), "labels": "booking" if "book" in turn["text"] else "other"}
        for number in range(6)
        for turn in probes.TURNS
    ]
    toda_hf.fine_tune(rows, "own-labels", base_model="context", max_steps=5, bf16=False)

    # No key of a recipe makes a U-DAT narrow, so its run starts from a narrowed copy.
    probes.train("wide", model="udat", config="universal")
    wide = toda_hf.UDat.from_pretrained("wide")
    wide.config.update({"utterance_size": 8, "dialogue_size": 8})
    narrow = toda_hf.UDat(wide.config)
    narrow.tokenizer = wide.tokenizer
    narrow.save_pretrained("narrow")
    probes.train("udat", base_model="narrow", **universal)
    for name in ("wide", "narrow"):
        shutil.rmtree(name)


def train_others() -> None:
    """Train both trackers and an adapted encoder, and leave one run as if it had been cut off."""
    states = LEARNING | {"config": "multiwoz21-states", "max_tokens": 0, "encoder_dropout": 0}
    probes.train("trippy", model="trippy", **states | {"max_steps": 150})
    probes.train("mintl", model="mintl", base_model="t5", **states | {"max_steps": 300})
    shutil.rmtree("t5")
    probes.train("adapted", objective="masked-spans", config="sim-m-states", block_size=32, max_steps=5)

    saving = {"save_strategy": "steps", "save_steps": 2, "save_total_limit": 2}
    probes.train("unfinished", config="universal", context_size=16, max_steps=3, **saving)
    shutil.rmtree("unfinished/checkpoint-3")
    for path in list(Path("unfinished").iterdir()):
        if path.is_file() and path.name != "recipe.yaml":
            path.unlink()


def write_archive(path: Path) -> None:
    """Pack the current folder, without pickles and without anything that tells of this machine."""
    with tarfile.open(path, "w:xz") as archive:
        for file in sorted(Path().rglob("*")):
            if file.is_file() and file.suffix not in PICKLES:
                for place in (Path.cwd(), RELEASE):
                    assert bytes(place) not in file.read_bytes(), f"{file} names {place}"
                entry = tarfile.TarInfo(file.as_posix())
                entry.size = file.stat().st_size
                with file.open("rb") as content:
                    archive.addfile(entry, content)


def record(out: Path) -> None:
    """Write the archive, the surface and the answers in `out`."""
    out.mkdir(parents=True, exist_ok=True)
    write_data()
    write_base_models()
    train_taggers()
    train_others()
    write_archive(out / "stored.tar.xz")
    surface = {"names": probes.names(), "commands": probes.commands()}
    surface["recipe_keys"] = {kind: probes.recipe_keys(kind) for kind in probes.SHORTEST_RECIPES}
    (out / "surface.json").write_text(json.dumps(surface, indent=1) + "\n", encoding="utf-8")
    answers = {name: probes.tagger_answers(name) for name in probes.TAGGERS}
    answers |= {name: probes.tracker_answers(name) for name in probes.TRACKERS}
    answers["pipelines"] = {name: probes.pipeline_answers(name) for name in probes.CLASSES}
    answers["dataset"] = probes.dataset_answers()
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(own)}" for name, own in answers.items())
    (out / "answers.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    destination = Path(sys.argv[1]).resolve()
    with TemporaryDirectory() as scratch, chdir(scratch):
        record(destination)
