"""Defines the columns of the dataset's configs, and writes a corpus's turns as rows."""

import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from datasets import ClassLabel, Features, List, Value

from toda_hf.corpora.corpus import (
    MAPPED,
    SLOTS,
    STATES,
    SUPPORT,
    TEXT,
    TRANSLATION,
    TRANSLATIONS,
    Corpus,
    CorpusDialogue,
)
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import ACTS, SIGNALS
from toda_hf.models.known_values import count_values

ROWS_PER_GROUP = 20_000  # what streaming holds in memory
STRING = Value("string")
NAMES = List(STRING)
PAIRS = List({"slot": Value("string"), "value": Value("string")})


def _schema(**labelling: List | Value) -> pa.Schema:
    return Features(
        dialogue_id=Value("string"),
        turn_id=Value("int32"),
        speaker=Value("string"),
        text=Value("string"),
        **labelling,
        values=PAIRS,
        corpus=Value("string"),
    ).arrow_schema


# Labels stay names until the corpus has been read, because only then are its original acts known.
AS_READ = _schema(
    labels=NAMES,
    signals=NAMES,
    judged=NAMES,
    original=NAMES,
    state=PAIRS,
    outcome=STRING,
    source=STRING,
    services=NAMES,
    translation=STRING,
)


def rows_of(corpus: Corpus, dialogue: CorpusDialogue) -> Iterator[dict[str, object]]:
    """Yield a row for each turn of the dialogue, with every column that any schema may need."""
    for turn_id, turn in enumerate(dialogue.turns):
        try:
            labels = _among(ACTS, turn.labels) if corpus.table is None else corpus.table.align(turn)
        except TodaError as error:
            raise TodaError(f"{corpus.title}, dialogue {dialogue.id}, turn {turn_id}: {error}") from None
        yield {
            "dialogue_id": f"{corpus.name}-{dialogue.id}",
            "turn_id": turn_id,
            "speaker": turn.speaker,
            "text": turn.text,
            TRANSLATION: turn.translation,
            "labels": labels,
            "signals": _among(SIGNALS, turn.labels),
            "judged": _among(ACTS + SIGNALS, turn.judged) if turn.judged else [],
            "outcome": dialogue.outcome,
            "source": dialogue.source,
            "state": None if turn.state is None else _pairs([*turn.state.items(), *turn.also_worded]),
            "services": turn.services,
            "values": _pairs(turn.values),
            "corpus": corpus.name,
            "original": None
            if turn.acts is None
            else sorted({corpus.original_label(act.name) for act in turn.acts}),
        }


def _pairs(values: list[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"slot": slot, "value": value} for slot, value in dict.fromkeys(values)]


def _among(names: Sequence[str], labels: Collection[str] | None) -> list[str] | None:
    return None if labels is None else [name for name in names if name in labels]


def _labelling(schema: str, original_names: Sequence[str]) -> dict[str, List | Value]:
    """Return the columns that set the configs of this schema apart from the others."""
    if schema == SLOTS:
        return {"state": PAIRS, "services": NAMES}
    if schema == TRANSLATIONS:
        return {TRANSLATION: STRING}
    if schema in (STATES, TEXT):
        return {"state": PAIRS} if schema == STATES else {}
    labels = List(ClassLabel(names=list(original_names if schema == "original" else ACTS)))
    if schema not in (SUPPORT, MAPPED):
        return {"labels": labels}
    signals = List(ClassLabel(names=list(SIGNALS)))
    judged = {"judged": NAMES} if schema == MAPPED else {}
    return {"labels": labels, "signals": signals, **judged, "outcome": STRING, "source": STRING}


def write_split(table: pa.Table, schema: str, original_names: Sequence[str], path: Path) -> None:
    """Write a split's rows as Parquet, with the columns of this schema and with ids in place of labels."""
    columns = {name: table[name] for name in table.column_names}
    if schema == "original":
        columns["labels"] = columns["original"]
    labelling = _labelling(schema, original_names)
    for column in labelling.keys() & {"labels", "signals"}:
        ids = {name: index for index, name in enumerate(labelling[column].feature.names)}
        rows = columns[column].to_pylist()
        columns[column] = [None if row is None else [ids[name] for name in row] for row in rows]
    types = _schema(**labelling)
    path.parent.mkdir(parents=True, exist_ok=True)
    written = pa.table({name: columns[name] for name in types.names}, schema=types)
    pq.write_table(written, path, row_group_size=ROWS_PER_GROUP)


def known_values(train: pa.Table) -> dict[str, list[str]]:
    """Return each slot's values in the training split. A publisher's own list would leak test values."""
    states = train["state"].to_pylist()
    return count_values(((pair["slot"], pair["value"]) for pair in state or ()) for state in states)


def write_known_values(values: dict[str, list[str]], path: Path) -> None:
    """Write each slot's values as JSON."""
    path.write_text(json.dumps(values, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
