"""The command `toda acts`, which prints what each label means."""

from toda_hf.data.labels import DEFINITIONS, OUTCOME_DEFINITIONS, SIGNAL_DEFINITIONS, SPEAKERS, may_perform


def acts() -> None:
    """Define each dialogue act, signal and outcome, with examples."""
    print("ACTS: what a turn does", end="\n\n")
    for act, (meaning, examples) in DEFINITIONS.items():
        speakers = " or ".join(speaker for speaker in SPEAKERS if may_perform(speaker, act))
        _define(f"{act} ({speakers})", meaning, *examples)
    print("SIGNALS: what a turn shows of how the conversation is going", end="\n\n")
    for signal, (speaker, meaning, example) in SIGNAL_DEFINITIONS.items():
        _define(f"{signal} ({speaker})", meaning, example)
    print("OUTCOMES: how a conversation ends, judged on what the user came for", end="\n\n")
    for outcome, meaning in OUTCOME_DEFINITIONS.items():
        _define(outcome, meaning)


def _define(heading: str, meaning: str, *examples: str) -> None:
    print(heading, meaning, *(f'"{example}"' for example in examples), sep="\n    ", end="\n\n")
