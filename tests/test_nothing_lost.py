"""No command deletes or replaces what it did not write, and none leaves copies of users' data behind."""

import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import CLEAN, toda

MINE = "somebody's own work"


@pytest.fixture(autouse=True)
def in_a_folder_with_a_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(CLEAN)


def contents(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def refusal(*words):
    """Run a command that must be refused and must change no file, and return its error."""
    before = contents()
    error = toda(*words).error
    assert contents() == before
    return error


@pytest.mark.parametrize("out", ["./a.csv", "new/../a.csv", "link.csv", "hard.csv"])
def test_an_input_is_never_the_output_by_any_name(out):
    Path("link.csv").symlink_to("a.csv")
    Path("hard.csv").hardlink_to("a.csv")
    assert "is an input" in refusal("tag", "a.csv", "-o", out)


def test_a_file_on_standard_input_is_an_input_too(monkeypatch):
    with Path("a.csv").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert "is an input" in refusal("tag", "-", "-o", "a.csv")


@pytest.mark.parametrize("out", ["old.csv", "link.csv"])
def test_a_replaced_output_keeps_its_permissions_and_its_links(out):
    old = Path("old.csv")
    old.write_text("earlier")
    old.chmod(0o600)
    Path("link.csv").symlink_to(old)
    assert toda("tag", "a.csv", "-o", out).status == 0
    assert "affirm" in old.read_text()
    assert stat.S_IMODE(old.stat().st_mode) == 0o600
    assert Path("link.csv").is_symlink()


@pytest.mark.parametrize("name", ["tokenizer.json", "config.json", "model.onnx"])
@pytest.mark.parametrize("out", [".", "new/.."])
def test_an_export_refuses_to_replace_other_files(name, out):
    Path(name).write_text(MINE)
    assert f"has a {name} of its own" in refusal("export", "-o", out)


def test_an_export_replaces_an_earlier_one_but_not_a_model_beside_it(tiny_model):
    assert toda("export", "--model", tiny_model, "-o", ".").status == 0
    first = Path("model.onnx").read_bytes()
    assert toda("export", "--model", tiny_model, "-o", ".", "--fp32").status == 0
    assert Path("model.onnx").read_bytes() != first
    shutil.copy(tiny_model / "model.safetensors", ".")
    assert "would be lost" in refusal("export", "-o", ".")


@pytest.mark.parametrize("name", ["report.html", "vocabulary.png"])
def test_a_default_name_replaces_only_the_commands_own_output(name, state_dataset):
    words = ["analyse", "vocabulary", "--books", "a.csv", "--data", state_dataset]
    words = ["report", "a.csv"] if name == "report.html" else words
    Path(name).write_text(MINE)
    assert "Name the output with -o" in refusal(*words)
    assert toda(*words, "-o", name).status == 0
    assert toda(*words).status == 0


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_stopped_command_leaves_no_copy_of_the_conversations(tmp_path, name):
    # The signal comes at the last moment, when both the input's copy and the whole output are on disk.
    script = f"""if True:
        import pathlib, signal
        from toda_hf.cli import main

        def stop(*_):
            print(*pathlib.Path().glob("*toda-*/*"), flush=True)
            signal.raise_signal(signal.{name})

        signal.signal(signal.{name}, signal.SIG_DFL)
        pathlib.Path.replace = stop
        main(["tag", "-", "-o", "out.csv"])
    """
    env = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script], input=CLEAN, text=True, env=env, capture_output=True
    )
    assert done.returncode == 128 + getattr(signal, name), done.stderr
    assert len(done.stdout.split()) == 2
    assert not list(Path().glob("*toda-*"))
    assert not Path("out.csv").exists()


def test_a_command_gives_the_signals_back():
    before = signal.getsignal(signal.SIGTERM)
    assert toda("acts").status == 0
    assert signal.getsignal(signal.SIGTERM) == before
