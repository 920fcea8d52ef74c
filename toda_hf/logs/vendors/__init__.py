"""Reads vendors' exports, with a short module for each.

A format is a `Format` at the top level of a module in this package, which is all it takes to register it.
Another package registers one as an entry point in the group `toda_hf.formats`.

```python
from toda_hf.logs.vendors import SYSTEM, USER, Format, Message, each, pick

def read(export):
    for record in export.records:
        for number, post in enumerate(each(record.value, "thread.posts"), start=1):
            yield Message(
                conversation=record.value["case_no"],
                place=record.at(f"post {number}"),
                text=post["body"],
                role={"in": USER, "out": SYSTEM}.get(post["way"]),
                speaker=pick(post, "by.name", "by.id") or "",
                time=post.get("at"),
                fields={"queue": record.value.get("queue")},
                left_out="internal note(s)" if post.get("hidden") else "",
                source=post,
            )

ACME = Format("acme", "an Acme Desk export", read, has_record=lambda record: "case_no" in record)
```

Recognising. `has_record` sees the objects among a file's first 50 records, `has_text` the start of a text
file, and `logs_in` the files of a folder or an archive. None may raise on what is not its own. They should
ask for keys that only this vendor has: if two formats fit, toda stops and asks for `--format`, which skips
the test.

Reading. `export.records` has a record for each line of JSON Lines, item of a JSON list or row of a table, or
one for a whole JSON object. Go through them one at a time, and a file of lines is read in flat memory.
Conversations may interleave. Yield each one's messages in their true order, or set `by_time`. To see all
of a conversation's records at once, as when each call repeats the history, use `export.grouped(key)`. Where
`logs_in` chose several files, each record has its `file`, and `export.folder` opens the indexes beside them.

Speakers. Give a `role` only where the export says which side speaks. With a `speaker` alone, toda goes by
`--user`, `--agent` and the usual names, or stops and asks.

Leaving out. Yield notes and notices too, with `left_out`, so that the user is told of them and `toda tag` can
give them back. If the export can hold a message twice, give each an `id` and set `may_repeat`. A format
that reads tables yields a message for every row, with the row as its `source`.

Refusing. `raise export.refusal(place, reason)` for what is ambiguous, and call `export.warn` for a choice
that could be wrong. A `KeyError` or a `TypeError` in `read` becomes a one-line error that names the format.

The module `toda_hf.logs.vendors.rasa` is a whole example.
"""

from toda_hf.data.labels import SYSTEM, USER
from toda_hf.logs.named.export import Export, Folder, Format, Record
from toda_hf.logs.named.message import Message, ToolCall, ToolResult
from toda_hf.logs.named.paths import each, pick
from toda_hf.logs.tools import tools_in

__all__ = [
    "SYSTEM",
    "USER",
    "Export",
    "Folder",
    "Format",
    "Message",
    "Record",
    "ToolCall",
    "ToolResult",
    "each",
    "pick",
    "tools_in",
]
