"""How much personal data `--mask` hides, by kind, and how many ordinary words it hides too.

    python benchmarks/masking.py FOLDER [--split dev] [--every 2] [--presidio en_core_web_lg] [--mistakes 20]

FOLDER holds the corpora that `masking_data.py` reads. An entity counts as hidden only if none of its letters
and digits is left. `--presidio` also scores Presidio's analyser with that spaCy model; install both first.
"""

import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import typer
from masking_data import CORPORA, FULLY_MARKED, OTHER, Text

from toda_hf.data.masking.english import load_english
from toda_hf.data.masking.masker import Masker

Stretches = list[tuple[int, int]]
Finder = Callable[[list[list[str]]], list[Stretches]]  # from conversations to what it hides in each turn
WRONGLY = "ordinary words"


def find_with_toda(conversations: list[list[str]]) -> list[Stretches]:
    """Return what `--mask` hides in each turn, when it reads these conversations as one log."""
    masker = Masker()
    for turns in conversations:
        for previous, text in pairwise(["", *turns]):
            masker.learn_turn(text, previous)
    masker.finish()
    return [[span[:2] for span in masker.find(text)] for turns in conversations for text in turns]


def presidio_finder(model: str) -> Finder:
    """Return Presidio's finder, with every recogniser but those of dates, places and groups."""
    import tldextract
    from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)  # or it downloads a list
    engine = AnalyzerEngine(nlp_engine=SpacyNlpEngine([{"lang_code": "en", "model_name": model}]))
    kinds = sorted(set(engine.get_supported_entities()) - {"DATE_TIME", "LOCATION", "NRP", "ORGANIZATION"})

    def find(conversations: list[list[str]]) -> list[Stretches]:
        texts = [text for turns in conversations for text in turns]
        results = BatchAnalyzerEngine(engine).analyze_iterator(texts, "en", batch_size=64, entities=kinds)
        return [[(own.start, own.end) for own in found] for found in results]

    return find


def score(turns: Iterable[Text], found: Sequence[Stretches]) -> tuple[Counter[str], dict[str, Counter[str]]]:
    """Return how many there are of each kind, and of ordinary words, and the mistakes among them."""
    totals: Counter[str] = Counter()
    mistakes: dict[str, Counter[str]] = defaultdict(Counter)
    for (text, entities), stretches in zip(turns, found, strict=True):
        hidden = {position for start, end in stretches for position in range(start, end)}
        for start, end, kind in entities:
            totals[kind] += 1
            if any(text[position].isalnum() and position not in hidden for position in range(start, end)):
                mistakes[kind][text[start:end]] += 1
        for word in re.finditer(r"\w+", text):
            if not any(start <= word.start() < end for start, end, _ in entities):
                totals[WRONGLY] += 1
                if not hidden.isdisjoint(range(*word.span())):
                    mistakes[WRONGLY][word[0]] += 1
    return totals, mistakes


def main(
    folder: Path, split: str = "test", every: int = 1, presidio: list[str] | None = None, mistakes: int = 0
) -> None:
    """Print a line for each corpus and kind with the percentage that each finder hides, then the times."""
    load_english()
    finders = {"toda": find_with_toda} | {f"presidio {own}": presidio_finder(own) for own in presidio or ()}
    seconds, size = dict.fromkeys(finders, 0.0), 0
    for corpus, read in CORPORA.items():
        conversations = list(read(folder, split))[::every]
        turns = [turn for conversation in conversations for turn in conversation]
        size += len(turns)
        lines: dict[str, dict[str, object]] = {}
        for name, find in finders.items():
            start = time.process_time()
            found = find([[turn.text for turn in conversation] for conversation in conversations])
            seconds[name] += time.process_time() - start
            totals, wrong = score(turns, found)
            for kind, total in sorted(totals.items()):
                if kind != OTHER and (kind != WRONGLY or corpus in FULLY_MARKED):
                    hidden = wrong[kind].total() if kind == WRONGLY else total - wrong[kind].total()
                    line = lines.setdefault(kind, {"corpus": corpus, "kind": kind, "count": total})
                    line[name] = round(100 * hidden / total, 2)
                    if mistakes:
                        line.setdefault("mistakes", dict(wrong[kind].most_common(mistakes)))
        for line in lines.values():
            print(json.dumps(line), flush=True)
    print(json.dumps({"turns": size, "cpu_seconds": {name: round(own, 1) for name, own in seconds.items()}}))


if __name__ == "__main__":
    typer.run(main)
