"""Reads a recipe's keys from a YAML file or from flags. Values stay text until the recipe checks them."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import yaml

from toda_hf.data.errors import TodaError

Keys = dict[str, Any]  # a recipe as a file or flags give it


def read_keys(path: Path) -> Keys:
    """Return the keys of a YAML file."""
    try:
        keys = parse_yaml(path.read_text(encoding="utf-8-sig"), str(path))
    except (OSError, UnicodeDecodeError) as error:
        raise TodaError(f"Cannot read the recipe {path}: {getattr(error, 'strerror', error)}.") from error
    if not isinstance(keys, dict):
        raise TodaError(f"{path} is not a recipe: it should hold lines of `key: value`.")
    return keys


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text, because YAML's own guesses take `no` for false and `2e-3` for text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, object]:
        names: set[str] = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in names:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is set twice", problem_mark=key.start_mark)
            if key.value == "<<" and key.style is None:  # this loader would take it for a name
                problem = "`<<` is not supported, so write the keys out"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            names.add(key.value)
        return super().construct_mapping(node, deep)


def parse_yaml(text: str, place: str) -> Any:
    """Return YAML with every value as text, or raise a `TodaError` that names the place and the line."""
    try:
        return yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise TodaError(f"{place}, line {line}: {error.problem}.") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise TodaError(f"{place} is not readable YAML.") from error


def parse_flags(flags: Sequence[str]) -> Keys:
    """Return flags such as `--seed 1` or `--seed=1` as keys. A flag without a value is true."""
    overrides: Keys = {}
    words = list(flags)
    while words:
        flag, equals, value = words.pop(0).partition("=")
        if not flag.startswith("--"):
            raise TodaError(f"Unexpected {flag!r}. Give each key as `--key value`.")
        if not equals:
            value = words.pop(0) if words and not words[0].startswith("--") else "true"
        overrides[flag[2:].replace("-", "_")] = (
            parse_yaml(value, flag) if value.startswith(("[", "{")) else value
        )
    return overrides
