"""Lays out a picture of which act follows which. Every measure is a percentage of the picture's height."""

from collections.abc import Sequence
from typing import NamedTuple

from toda_hf.report.acts import Step
from toda_hf.report.census import Census, Figure
from toda_hf.report.marks import Mark, act_mark

GAP = 4.5  # around each act: room for its name


class Node(NamedTuple):
    """An act on one side of the picture."""

    mark: Mark
    top: float
    height: float


class Band(NamedTuple):
    """A step, as thick as it is frequent. Its top edge runs from `start` at the left to `end`."""

    figure: Figure
    start: float
    end: float
    height: float


class Flow(NamedTuple):
    """The commonest steps from one speaker to another."""

    speaker: str
    replier: str
    acts: list[Node]
    replies: list[Node]
    bands: list[Band]


def lay_out(steps: Sequence[Step], census: Census) -> Flow:
    """Return the picture of these steps, which are all from one speaker to another."""
    figures = [census.figure(step.mark) for step in steps]
    acts = [act_mark(step.speaker, step.act) for step in steps]
    replies = [act_mark(step.replier, step.reply) for step in steps]
    scale = (100 - GAP * max(len(set(acts)), len(set(replies)))) / sum(figure.times for figure in figures)
    heights = [scale * figure.times for figure in figures]
    left, starts = _stack(acts, replies, heights)
    right, ends = _stack(replies, acts, heights)
    bands = [
        Band(figures[at], starts[at], ends[at], heights[at]) for at in sorted(starts, key=starts.__getitem__)
    ]
    return Flow(steps[0].speaker, steps[0].replier, left, right, bands)


def _stack(
    own: Sequence[Mark], opposite: Sequence[Mark], heights: Sequence[float]
) -> tuple[list[Node], dict[int, float]]:
    """Return one side's acts, and where each band meets them. Bands leave an act without crossing."""
    sizes, order = _sizes(own, heights), list(_sizes(opposite, heights))
    gap = (100 - sum(heights)) / len(sizes)
    nodes, tops, level = [], {}, gap / 2
    for mark, size in sizes.items():
        nodes.append(Node(mark, level, size))
        for _, at in sorted((order.index(opposite[at]), at) for at in range(len(own)) if own[at] == mark):
            tops[at], level = level, level + heights[at]
        level += gap
    return nodes, tops


def _sizes(marks: Sequence[Mark], heights: Sequence[float]) -> dict[Mark, float]:
    sizes = dict.fromkeys(marks, 0.0)
    for mark, height in zip(marks, heights, strict=True):
        sizes[mark] += height
    return dict(sorted(sizes.items(), key=lambda item: -item[1]))
