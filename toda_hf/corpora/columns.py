"""The columns of the dataset's configs, and a corpus's turns as rows of them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from datasets import ClassLabel, Features, List, Value

from toda_hf.corpora.corpus import STATES, TEXT, Corpus, Dialogue
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import ACTS
from toda_hf.models.known_values import count_values
from toda_hf.models.values import as_pairs

ROWS_PER_GROUP = 20_000  # what streaming holds in memory
PAIRS = List({"slot": Value("string"), "value": Value("string")})


def _schema(**labelling: List) -> pa.Schema:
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
AS_READ = _schema(labels=List(Value("string")), original=List(Value("string")), state=PAIRS)


def rows_of(corpus: Corpus, dialogue: Dialogue) -> Iterator[dict[str, object]]:
    for turn_id, turn in enumerate(dialogue.turns):
        try:
            labels = None if corpus.table is None else corpus.table.align(turn)
        except TodaError as error:
            raise TodaError(f"{corpus.title}, dialogue {dialogue.id}, turn {turn_id}: {error}") from None
        yield {
            "dialogue_id": f"{corpus.name}-{dialogue.id}",
            "turn_id": turn_id,
            "speaker": turn.speaker,
            "text": turn.text,
            "labels": labels,
            "state": None if turn.state is None else as_pairs(turn.state),
            "values": [{"slot": slot, "value": value} for slot, value in dict.fromkeys(turn.values)],
            "corpus": corpus.name,
            "original": None
            if turn.acts is None
            else sorted({corpus.original_label(act.name) for act in turn.acts}),
        }


def write_split(table: pa.Table, schema: str, original_names: Sequence[str], path: Path) -> None:
    """Write the columns that configs of this schema have."""
    columns = {name: table[name] for name in table.column_names}
    if schema in (STATES, TEXT):
        types = _schema(state=PAIRS) if schema == STATES else _schema()
    else:
        column, names = ("labels", ACTS) if schema == "universal" else ("original", original_names)
        ids = {name: index for index, name in enumerate(names)}
        rows = table[column].to_pylist()
        columns["labels"] = [None if row is None else [ids[name] for name in row] for row in rows]
        types = _schema(labels=List(ClassLabel(names=list(names))))
    path.parent.mkdir(parents=True, exist_ok=True)
    written = pa.table({name: columns[name] for name in types.names}, schema=types)
    pq.write_table(written, path, row_group_size=ROWS_PER_GROUP)


def known_values(train: pa.Table) -> dict[str, list[str]]:
    """From the training split alone: a publisher's own list also has the test split's values."""
    states = train["state"].to_pylist()
    return count_values(((pair["slot"], pair["value"]) for pair in state or ()) for state in states)


def write_known_values(values: dict[str, list[str]], path: Path) -> None:
    path.write_text(json.dumps(values, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
