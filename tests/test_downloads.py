"""Downloads, from a server on the loopback address that stands in for the publishers'."""

import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import datasets
import huggingface_hub
import pytest

from conftest import toda
from invented_corpora import write_corpus
from toda_hf.corpora import e2e, sgd


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The folder that is served as the source of SGD and E2E."""
    folder = tmp_path / "site"
    folder.mkdir()
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(datasets.config, "DOWNLOADED_DATASETS_PATH", tmp_path / "downloads")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(sgd, "ARCHIVE", replace(sgd.ARCHIVE, url=f"{address}/sgd.zip"))
    for domain, file in e2e.FILES.items():
        monkeypatch.setitem(e2e.FILES, domain, replace(file, url=f"{address}/{file.file_name}"))
    yield folder
    server.shutdown()
    server.server_close()


def publish_sgd(site):
    corpus = write_corpus(site.parent / "publisher", "sgd")
    return Path(shutil.make_archive(site / "sgd", "zip", corpus.parent))


def build(site, corpus, *flags):
    return toda(
        "build", "--raw", site.parent / "raw", "--out", site.parent / "toda", "--corpus", corpus, *flags
    )


def test_an_archive_is_downloaded(site):
    publish_sgd(site)
    assert "has no dialogues_*.json" in build(site, "sgd", "--no-download").error
    assert build(site, "sgd").status == 0
    assert datasets.load_dataset(str(site.parent / "toda"), split="test")[0]["text"] == "Find me a ferry."


def test_only_what_the_raw_folder_lacks_is_downloaded(site):
    shutil.move(write_corpus(site.parent / "raw", "e2e") / "taxi_all.tsv", site)
    run = build(site, "e2e")
    assert run.status == 0
    assert [line.rsplit("/")[-1] for line in run.err.splitlines() if "Downloading" in line] == [
        "taxi_all.tsv"
    ]


def test_a_dead_address_says_which_file_to_put_where(site):
    error = build(site, "sgd").error
    assert f"/sgd.zip and put it in {site.parent / 'raw' / 'sgd'}" in error
    (site.parent / "raw" / "sgd").mkdir(parents=True)
    shutil.move(publish_sgd(site), site.parent / "raw" / "sgd")
    assert build(site, "sgd", "--no-download").status == 0


def test_a_truncated_download_is_not_kept(site):
    archive = publish_sgd(site)
    whole = archive.read_bytes()
    archive.write_bytes(whole[: len(whole) // 2])
    assert "sgd.zip and put it in" in build(site, "sgd").error
    archive.write_bytes(whole)
    assert build(site, "sgd").status == 0


@pytest.mark.parametrize(
    "place",
    [
        "{repository}-{commit}.zip",
        "sgd/{repository}-{commit}.zip",
        "{repository}-{commit} (1).zip",
        "{repository}-master.zip",
        "sgd/renamed.zip",
        "{repository}-{commit}",
    ],
)
def test_an_archive_builds_as_a_browser_saved_it(tmp_path, place):
    names = {"repository": "dstc8-schema-guided-dialogue", "commit": Path(sgd.ARCHIVE.url).stem}
    corpus = write_corpus(tmp_path / "publisher", "sgd")
    saved = tmp_path / "raw" / place.format(**names)
    saved.parent.mkdir(parents=True)
    shutil.move(
        shutil.make_archive(tmp_path / "sgd", "zip", corpus.parent) if saved.suffix else corpus, saved
    )
    assert build(tmp_path / "site", "sgd", "--no-download").status == 0
    assert datasets.load_dataset(str(tmp_path / "toda"), split="test")[0]["text"] == "Find me a ferry."
    assert saved.exists()
