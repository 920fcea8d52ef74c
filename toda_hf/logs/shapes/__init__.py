"""Tables that do not have a row for each message beside its conversation's id, and how they are read."""

from itertools import islice

from toda_hf.logs.log import Log
from toda_hf.logs.shapes.in_cells import split_transcripts
from toda_hf.logs.shapes.side_by_side import split_sides
from toda_hf.logs.shapes.threads import follow_threads

SAMPLE_ROWS = 500  # how many of a table's first rows may show its shape


def reshape(log: Log) -> None:
    """Give the log a row for each turn, with its conversation, if its table has another shape."""
    if log.format or log.title or not len(log):
        return
    sample = list(islice(log, SAMPLE_ROWS))
    if not (split_transcripts(log, sample) or split_sides(log, sample)):
        follow_threads(log)
