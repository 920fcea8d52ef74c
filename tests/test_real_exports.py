"""Tests on a folder of exports, which TODA_EXPORTS_DIR names, or which lies in `../shared/exports`.

Beside each export, `NAME.expected.json` lists its conversations, and `flags.json` has names for some.
"""

import json
import os
from pathlib import Path

import pytest

from conftest import ROOT, conversations, toda

FOLDER = Path(os.environ.get("TODA_EXPORTS_DIR", ROOT.parent / "shared" / "exports"))


def expected_of(export):
    return export.with_name(f"{export.name.partition('.')[0]}.expected.json")


EXPORTS = [own for own in sorted(FOLDER.glob("*")) if own != expected_of(own) and expected_of(own).exists()]


def collapsed(dialogues):
    return [[(speaker, " ".join(text.split())) for speaker, text in turns] for turns in dialogues]


@pytest.mark.parametrize("export", EXPORTS, ids=lambda export: export.name)
def test_an_export_gives_its_turns(export):
    names = json.loads((FOLDER / "flags.json").read_text(encoding="utf-8")).get(export.name, {})
    flags = [word for side, own in names.items() for name in own for word in (f"--{side}", name)]
    expected = json.loads(expected_of(export).read_text(encoding="utf-8"))
    assert collapsed(conversations(toda("read", export, *flags))) == collapsed(expected)
