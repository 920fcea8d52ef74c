"""The base of every tagger's configuration."""

from dataclasses import field
from typing import Any, ClassVar

from .configuration_base import TodaConfig

MULTI_LABEL, SINGLE_LABEL = "multi_label_classification", "single_label_classification"


class TaggerConfig(TodaConfig):
    """The settings that every tagger has. Its labels are in `id2label`, as usual in transformers.

    Args:
        speaker_labels: The labels that each speaker can be given; one with none is not tagged. Its keys are
            the speakers, whose ids follow their alphabetical order.
        threshold: The score from which a label is given, where a turn can have several.
        head: How a pre-trained tagger was fitted to these labels, if it was: see `TaggerModel.with_head`.
        pretrained_labels: The outputs of the pre-trained classifier, where the head keeps it.
        signals: A second set of labels for a turn, which only a context model can have.
        speaker_signals: The signals that each speaker can give.
        outcomes: The ways in which a dialogue can end, which only a context model can tell.
        piece_characters: A context model reads a longer turn in pieces of this size. 0 leaves turns whole.
    """

    reads_context: ClassVar[bool] = True

    speaker_labels: dict[str, list[str]] | None = None
    threshold: float = 0.5
    head: str | None = None
    pretrained_labels: list[str] | None = None
    signals: list[str] = field(default_factory=list)
    speaker_signals: dict[str, list[str]] = field(default_factory=dict)
    outcomes: list[str] = field(default_factory=list)
    piece_characters: int = 0

    def __post_init__(self, **kwargs: Any) -> None:
        if self.problem_type != SINGLE_LABEL:
            self.problem_type = "multi_label_classification"  # or other tools apply a softmax
        super().__post_init__(**kwargs)

    @property
    def labels(self) -> list[str]:
        """The labels, in the order of their logits."""
        return [name for _, name in sorted((self.id2label or {}).items())]

    @property
    def outputs(self) -> list[str]:
        """The labels, then the signals and then the outcomes, in the order of their logits."""
        return [*self.labels, *self.signals, *self.outcomes]

    @property
    def classifier_labels(self) -> list[str]:
        """The outputs of the layer `classifier`, which a head may filter or build on."""
        return self.pretrained_labels or self.labels

    @property
    def speakers(self) -> list[str]:
        """The speakers, in the order of their ids."""
        return sorted(self.speaker_labels or ())

    @property
    def is_single_label(self) -> bool:
        """Whether each turn gets exactly one label."""
        return self.problem_type == SINGLE_LABEL

    @property
    def reads_system_acts(self) -> bool:
        """Whether the model takes a system turn's given labels in place of its own guess."""
        return False

    def follow_labels(self) -> None:
        """Update the settings that depend on the labels, as after `from_pretrained(num_labels=3)`."""
        labels, had = self.labels, self.speaker_labels or {"system": self.labels, "user": self.labels}
        self.label2id = {label: index for index, label in enumerate(labels)}
        fit = set(labels) >= set().union(*had.values())
        self.speaker_labels = had if fit else {speaker: labels if had[speaker] else [] for speaker in had}
        if self.head == "filter" and not set(labels) <= set(self.classifier_labels):
            self.head, self.pretrained_labels = "replace", None


def label_settings(
    labels: list[str], speaker_labels: dict[str, list[str]], single_label: bool = False
) -> dict[str, object]:
    """Return the settings of a tagger's config that describe its labels."""
    return {
        "id2label": dict(enumerate(labels)),
        "label2id": {label: index for index, label in enumerate(labels)},
        "speaker_labels": speaker_labels,
        "problem_type": SINGLE_LABEL if single_label else MULTI_LABEL,
    }
