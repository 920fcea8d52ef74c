"""Tables in which each message names the one that it replies to."""

import re
import sqlite3
import weakref
from collections.abc import Iterator
from copy import copy

from toda_hf.data.errors import TodaError
from toda_hf.data.names import plain, plain_set
from toda_hf.data.text import id_of
from toda_hf.logs.detection.columns import find
from toda_hf.logs.log import Entry, Log
from toda_hf.logs.replay import Replay

NOUN = "(tweet|status|message|msg|post|comment|email)?"
PARENT = re.compile(rf"((in)?(reply|replied|replies|response)to|parent){NOUN}(id|idstr)?")
OWN_IDS = "tweet_id status_id message_id msg_id comment_id email_id id_str id post_id"  # the surest first
NO_PARENT = plain_set("null none nan na")
ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+\d+")

# On disk, since a corpus of tweets has millions of rows. A reply to a message that is not there starts a
# thread, which is named after the missing one so that its other replies join it.
THREADS = """
    CREATE TABLE links (id TEXT PRIMARY KEY, parent TEXT) WITHOUT ROWID;
    INSERT OR IGNORE INTO links SELECT id, parent FROM posts ORDER BY rowid;
    CREATE INDEX by_id ON posts (id);
    CREATE INDEX by_parent ON links (parent);
    CREATE TABLE threads (id TEXT PRIMARY KEY, root TEXT, depth INTEGER) WITHOUT ROWID;
    WITH RECURSIVE found AS (
        SELECT id, iif(parent IN ('', '0', '-1', id), id, parent) AS root, 0 AS depth FROM links
        WHERE parent = id OR parent NOT IN (SELECT id FROM links)
        UNION ALL
        SELECT links.id, root, depth + 1 FROM found JOIN links ON links.parent = found.id
        WHERE links.id != links.parent
    ) INSERT INTO threads SELECT * FROM found;
"""
IN_ROW_ORDER = "SELECT root, depth FROM posts LEFT JOIN threads USING (id) ORDER BY posts.rowid"
LINKED = (
    "SELECT coalesce(sum(size), 0) FROM (SELECT count(*) AS size FROM threads GROUP BY root) WHERE size > 1"
)
REPLY_ABOVE_PARENT = "SELECT 1 FROM posts a JOIN posts b ON b.id = a.parent AND b.rowid > a.rowid"
IN_CIRCLE = "SELECT place FROM posts WHERE id NOT IN (SELECT id FROM threads) ORDER BY rowid"


def follow_threads(log: Log) -> None:
    """Put replies after what they answer. Where the table has no id column, each thread is a conversation."""
    parents = [own for own in log.message_columns if PARENT.fullmatch(plain(own))]
    by_name = {plain(own): own for own in log.message_columns}
    own_id = next(filter(None, (by_name.get(plain(name)) for name in OWN_IDS.split())), None)
    if not (parents and own_id) or log.layout.id_column is not None or log.conversations > 1:
        return
    has_ids = any(any(map(id_of, log.cells(column))) for column in find(log, "id"))
    parent = max(parents, key=lambda own: plain(own).endswith("str") == plain(own_id).endswith("str"))
    table, database = copy(log), sqlite3.connect("", check_same_thread=False)
    weakref.finalize(log, database.close)
    database.execute("CREATE TABLE posts (id TEXT, parent TEXT, place TEXT)")
    posts = ((_id(log, own, own_id) or own.place, _id(log, own, parent), own.place) for own in table)
    database.executemany("INSERT INTO posts VALUES (?, ?, ?)", posts)
    database.executescript(THREADS)
    # In a chat, a few messages quote another and the rest belong together all the same.
    is_public = bool(re.search("tweet|status", plain(parent)))
    if not is_public and 2 * database.execute(LINKED).fetchone()[0] <= len(log):
        return
    if has_ids and not database.execute(REPLY_ABOVE_PARENT).fetchone():
        return
    if circle := database.execute(IN_CIRCLE).fetchone():
        raise TodaError(f"{log.at(circle[0])}: the replies in {parent!r} go round in a circle. Empty one.")
    if not (is_public or has_ids):
        log.warn(
            f"no id column, so each chain of replies in {parent!r} is a conversation. "
            f"If the file is one, add {log.option('id_column', '')}."
        )

    def entries() -> Iterator[Entry]:
        for entry, (root, depth) in zip(table, database.execute(IN_ROW_ORDER), strict=True):
            own = (
                entry if has_ids else entry._replace(row={"dialogue_id": root} | entry.row, dialogue_id=root)
            )
            yield own._replace(depth=depth)

    if has_ids:
        log.entries = Replay(entries)
    else:
        log.refill(Replay(entries), f"threads of replies (by {parent!r})", log.layout)
    log.is_threaded = True


def _id(log: Log, entry: Entry, column: str) -> str:
    """Return an id without the `.0` that pandas adds to a column with gaps, or Reddit's `t1_`."""
    cell = entry.row.get(column)
    name = id_of(cell).encode(errors="backslashreplace").decode()
    if ROUNDED.fullmatch(name) or (isinstance(cell, float) and abs(cell) > 2**53):
        raise TodaError(
            f"{log.at(entry.place)}: the id {name} in {column!r} has been rounded, so replies cannot be "
            "matched. Export the ids as text."
        )
    return "" if name.casefold() in NO_PARENT else re.sub(r"^t[13]_|(?<=\d)\.0$", "", name).strip("<>")
