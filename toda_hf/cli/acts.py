"""`toda acts`."""

from toda_hf.data.labels import DEFINITIONS, SPEAKERS, may_perform


def acts() -> None:
    """Define each dialogue act, with examples."""
    for act, (meaning, examples) in DEFINITIONS.items():
        speakers = " or ".join(speaker for speaker in SPEAKERS if may_perform(speaker, act))
        print(f"{act} ({speakers})\n    {meaning}")
        print(*(f'    "{example}"' for example in examples), sep="\n", end="\n\n")
