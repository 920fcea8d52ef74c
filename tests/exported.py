"""Helpers for the tests of vendors' exports."""

import json

ASK, HOW, THREE, DONE = "A kayak for Friday, please.", "For how long?", "Two hours.", "It is yours."
TALK = [("user", ASK), ("system", HOW), ("user", THREE), ("system", DONE)]
SECRET = "She still owes us for a paddle."


def at(second):
    return f"2025-05-06T10:{second // 60:02}:{second % 60:02}Z"


def unix(second):
    return 1746525600 + second


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def talks(run):
    """Each conversation that `toda read` gave, as its speakers and texts."""
    found = {}
    for row in run.rows:
        if row["speaker"] != "tool":
            found.setdefault(row["dialogue_id"], []).append((row["speaker"], row["text"]))
    return list(found.values())


def tools(run):
    return [(row["tool"], row["text"], row["failed"]) for row in run.rows if row["speaker"] == "tool"]
