"""The report's charts, drawn as SVG when it is written, so that the page has no library to start."""

import io
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib import color_sequences, rc_context
from matplotlib.figure import Figure

from toda_hf.report.counts import NO_ACT
from toda_hf.tasks.acts.confusions import draw_counts, short_name

WIDTH = 6.2  # inches, which is one of the page's two columns
STYLE: Any = {
    "svg.fonttype": "none",  # labels stay text, in the browser's fonts
    "svg.hashsalt": "toda",
    "text.parse_math": False,
    "font.size": 10,
}
SPEAKER_COLOURS = ("#6b7785", "#2a6fb0")
NODE_GAP = 0.07  # between acts, as a share of the whole flow: room for a label
NODE_WIDTH = 0.025


def draw_charts(data: Mapping[str, Any], scores: Sequence[Mapping[str, Any]]) -> dict[str, list[Markup]]:
    """Each bar and band has the id of its chart and its position, for the page's script to find."""

    def colour(speaker: str) -> str:
        return SPEAKER_COLOURS[bool(data["speakers"].index(speaker))]

    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # only from the font that measures the labels
        return {
            "counts": [
                _svg(_bars(counts, colour(speaker), f"counts-{number}"))
                for number, (speaker, counts) in enumerate(data["counts"])
            ],
            "flows": [
                _svg(_flow(flow["links"], colour(flow["to"]), f"flow-{number}"))
                for number, flow in enumerate(data["flows"])
            ],
            "confusions": [_svg(_confusion(**result["confusion"])) for result in scores],
        }


def _bars(counts: Sequence[tuple[str, int]], colour: str, name: str) -> Figure:
    figure = Figure(figsize=(WIDTH, 0.2 + 0.27 * len(counts)), layout="constrained")
    axes = figure.add_subplot(frameon=False, xticks=[], ylim=(len(counts) - 0.5, -0.5))
    labels, values = zip(*counts, strict=True)
    bars = axes.barh(range(len(counts)), values, color=colour, tick_label=list(map(short_name, labels)))
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    axes.tick_params(length=0)
    for at, bar in enumerate(bars):
        bar.set_gid(f"{name}-{at}")
    return figure


def _flow(links: Sequence[Sequence[Any]], reply_colour: str, name: str) -> Figure:
    """A band from each act to each reply, as thick as the pair is common."""
    figure = Figure(figsize=(WIDTH, 4.6))
    axes = figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[])
    (said, starts), (replied, ends) = _stack(links, 0), _stack(links, 1)
    palette = color_sequences["tab10"]
    colours = {act: palette[at % len(palette)] for at, act in enumerate(said)}
    across = np.linspace(0, 1, 40)
    ease = across**2 * (3 - 2 * across)
    for at, (act, _, count) in enumerate(links):
        edge = starts[at] + (ends[at] - starts[at]) * ease
        axes.fill_between(across, edge, edge + count, color=colours[act], alpha=0.3, lw=0, gid=f"{name}-{at}")
    for act, (top, height) in said.items():
        axes.bar(0, height, -NODE_WIDTH, top, align="edge", color=colours[act])
        axes.text(0.01, top + height / 2, short_name(act), va="center")
    for act, (top, height) in replied.items():
        axes.bar(1, height, NODE_WIDTH, top, align="edge", color=reply_colour)
        axes.text(0.99, top + height / 2, short_name(act), va="center", ha="right")
    axes.use_sticky_edges = False
    axes.margins(0, 0.03)
    axes.invert_yaxis()
    return figure


def _stack(
    links: Sequence[Sequence[Any]], side: int
) -> tuple[dict[str, tuple[float, int]], dict[int, float]]:
    """On one side of a flow, around its middle: each act's top and height, and the top of each link."""
    totals: list[Counter[str]] = [Counter(), Counter()]
    for *acts, count in links:
        for own, act in zip(totals, acts, strict=True):
            own[act] += count
    opposite = [act for act, _ in totals[1 - side].most_common()]
    gap = NODE_GAP * totals[side].total()
    level = -(totals[side].total() + gap * (len(totals[side]) - 1)) / 2
    nodes, tops = {}, {}
    for act, height in totals[side].most_common():
        nodes[act] = (level, height)
        own_links = (at for at, link in enumerate(links) if link[side] == act)
        for at in sorted(own_links, key=lambda at: opposite.index(links[at][1 - side])):
            tops[at], level = level, level + links[at][2]
        level += gap
    return nodes, tops


def _confusion(labels: list[str], counts: np.ndarray) -> Figure:
    side = max(WIDTH, 2 + 0.3 * len(labels))
    figure = Figure(figsize=(side, min(side, 2 + 0.35 * len(labels))), layout="constrained")
    axes = figure.add_subplot(xlabel="predicted", ylabel="true")
    names = list(map(short_name, labels))
    draw_counts(axes, counts, names, [*names, NO_ACT])
    axes.set_aspect("auto")
    axes.tick_params(axis="x", labelrotation=90)
    return figure


def _svg(figure: Figure) -> Markup:
    """matplotlib escapes the labels."""
    file = io.StringIO()
    figure.savefig(file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Markup("".join(file.getvalue().partition("<svg")[1:]))
