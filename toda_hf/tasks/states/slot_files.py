"""Reads the slots to track from a file, from JSON on a command line, or from any of their forms in Python."""

import codecs
import json
from collections import Counter
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from toda_hf.data.errors import TodaError
from toda_hf.data.schemas import read_schema
from toda_hf.data.slots import Schema
from toda_hf.training.keys import parse_yaml

MAX_JSON_BYTES = 2_000_000
MAX_YAML_BYTES = 200_000  # it is parsed a hundred times more slowly


def load_slots(given: object) -> Schema:
    """Return the slots of a JSON or YAML file, of JSON text, or of anything that `read_schema` takes."""
    if isinstance(given, str) and is_inline(given):
        return read_schema(_parsed(given, "slots", is_json=False))
    if not isinstance(given, str | PathLike):
        return read_schema(given)
    place = fspath(given)
    is_json = Path(place).suffix.lower() in (".json", ".jsonl")
    return read_schema(_parsed(_text_of(place), place, is_json), place)


def is_inline(given: str) -> bool:
    """Return whether text holds the slots themselves, rather than the path of their file."""
    return given.lstrip().startswith(("{", "[")) and not given.lower().endswith((".json", ".yaml", ".yml"))


def _text_of(path: str) -> str:
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_JSON_BYTES + 1)
    except (OSError, ValueError) as error:
        raise TodaError(
            f"Cannot read the slots in {path[:200]}: {getattr(error, 'strerror', error)}. Name a JSON or "
            """YAML file, or give JSON such as '{"day": "The day of the visit"}'."""
        ) from None
    if len(content) > MAX_JSON_BYTES:
        raise TodaError(f"{path} is over the limit of {MAX_JSON_BYTES:,} bytes for slots.")
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell's `>` writes
    try:
        return content.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        raise TodaError(f"{path} is not UTF-8 text. Save it as that.") from None


def _parsed(text: str, place: str, is_json: bool) -> object:
    """Return JSON or else YAML, in which a number, a time or a `no` stays the text that was typed."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats, parse_int=str, parse_float=str)
    except TodaError as error:
        raise TodaError(f"{place}: {error}") from None
    except RecursionError:
        raise TodaError(f"{place} is nested too deeply to be a schema.") from None
    except json.JSONDecodeError as error:
        # YAML would make something of most broken JSON, but not what was meant.
        if is_json or text.lstrip().startswith(('{"', '["', "[{", "{\n", "[\n", "{\r", "[\r")):
            raise TodaError(
                f"{place}, line {error.lineno}, column {error.colno}: this is not JSON ({error.msg})."
            ) from None
    if len(text.encode(errors="replace")) > MAX_YAML_BYTES:
        raise TodaError(f"{place} is over the limit of {MAX_YAML_BYTES:,} bytes for YAML. Save it as JSON.")
    parsed = parse_yaml(text, place)
    _check_expanded_size(parsed, place)
    return parsed


def _check_expanded_size(parsed: object, place: str) -> None:
    """Refuse YAML whose aliases of aliases make far more of it than its size shows."""
    parts = [parsed]
    for part in parts:
        if isinstance(part, dict | list):
            parts.extend(part.values() if isinstance(part, dict) else part)
        if len(parts) > MAX_YAML_BYTES:
            raise TodaError(f"{place} is over the limit of {MAX_YAML_BYTES:,} parts. Use fewer aliases.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise TodaError(f"{key[:80]!r} is set twice. Keep one of them.")
    return mapping
