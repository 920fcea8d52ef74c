"""What every tagger shares: the heads that fit a pre-trained one to new labels, and the loss."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers.modeling_outputs import TokenClassifierOutput

from .checks import FORMAT_VERSION
from .configuration_tagger import TaggerConfig, label_settings
from .decoding import check_threshold
from .encoder_model import EncoderModel
from .encoding import IGNORED
from .pipeline_acts import TASK, DialogueActsPipeline
from .portable import PortableModel

FITTED_HEADS = ("stable-add", "wide-add")  # these have a shortcut, and start from a regression
ADDING_HEADS = ("add", *FITTED_HEADS)

Carried = TypeVar("Carried")  # what a tagger carries from one turn of a live dialogue to the next


@dataclass
class TaggerOutput(TokenClassifierOutput):
    """What a tagger's `forward` returns. The last two are there only with `output_hidden_states`.

    Attributes:
        loss: The training loss, if labels were given.
        logits: `(dialogues, turns, labels)`.
        hidden_states: `(dialogues, turns, tokens, width)` for each layer that reads the words of a turn.
        turn_vectors: `(dialogues, turns, width)`: what the classifier reads for each turn.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    turn_vectors: Tensor | None = None


class TaggerModel(PortableModel, Generic[Carried]):
    """A model that gives each turn a logit for each label."""

    config: TaggerConfig
    base_model_prefix = kind = "tagger"
    command = "toda tag"
    heads: tuple[str, ...] = ("filter", "add", "stable-add", "replace")
    pipelines: ClassVar[dict[str, type]] = {TASK: DialogueActsPipeline}

    def __init__(self, config: TaggerConfig) -> None:
        config.follow_labels()
        super().__init__(config)
        self.add_model_tags([TASK, "toda"])

    def logits_of(self, arrays: dict[str, np.ndarray], all_outputs: bool = False) -> np.ndarray:
        """Return the logits for a batch of numpy arrays. `all_outputs` adds the signals and outcomes."""
        with self.predicting():
            tensors = self._tensors(arrays)
            logits = self._all_logits(**tensors) if all_outputs else self(**tensors).logits
        return logits.float().cpu().numpy()

    def next_logits(
        self, arrays: dict[str, np.ndarray], state: Carried | None, all_outputs: bool = False
    ) -> tuple[np.ndarray, Carried | None]:
        """Return the logits of one more turn, and the state to pass with the next. None starts a dialogue."""
        with self.predicting():
            logits, state = self._step(state=state, **self._tensors(arrays))
        return logits[..., : None if all_outputs else len(self.config.labels)].float().cpu().numpy(), state

    def _all_logits(self, **tensors: Tensor) -> Tensor:
        """Return the logits of the labels, and then those of any signals and outcomes."""
        return self(**tensors).logits

    def _step(
        self, input_ids: Tensor, attention_mask: Tensor, speaker_ids: Tensor, state: Carried | None
    ) -> tuple[Tensor, Carried | None]:
        """Return the logits of turns that follow this state, and the state after them."""
        return self(input_ids, attention_mask, speaker_ids).logits, None

    def with_signals(
        self, signals: Sequence[str], speaker_signals: dict[str, list[str]], outcomes: Sequence[str]
    ) -> Self:
        """Return a copy of this context model that gives these signals and outcomes, or none.

        A head that it has already keeps its weights, and a new one has to be trained.

        Args:
            signals: The names of the signals.
            speaker_signals: The signals that each speaker can give.
            outcomes: The ways in which a dialogue can end.
        """
        config = copy.deepcopy(self.config)
        config.signals, config.outcomes = list(signals), list(outcomes)
        config.speaker_signals, config.toda_format_version = speaker_signals, FORMAT_VERSION
        if config.signals != self.config.signals:
            return self._rebuilt(config, ("signal_", "outcome_"))
        return self._rebuilt(config, ("outcome_",) * (config.outcomes != self.config.outcomes))

    def _rebuilt(self, config: TaggerConfig, fresh: tuple[str, ...]) -> Self:
        """Return a model of this config with this one's weights, except those with a `fresh` prefix."""
        model = type(self)(config)
        kept = {name: value for name, value in self.state_dict().items() if not name.startswith(fresh)}
        model.load_state_dict(model.state_dict() | kept)
        model.tokenizer = self.tokenizer
        return model.train(self.training)

    def with_threshold(self, threshold: float) -> Self:
        """Return a tagger that shares this one's weights, but has another threshold for giving a label."""
        model = copy.copy(self)
        model.config = copy.deepcopy(self.config)
        model.config.threshold = check_threshold(threshold, self.config)
        return model

    def with_head(
        self,
        head: str,
        labels: Sequence[str],
        speaker_labels: dict[str, list[str]] | None = None,
        single_label: bool = False,
        keep_signals: bool = False,
    ) -> Self:
        """Return a copy of this pre-trained tagger for other labels, ready to fine-tune. The heads are:

        - `filter` shows only some of the classifier's outputs.
        - `add` puts a new layer on top of the classifier's outputs.
        - `stable-add` does too, and lets it see the classifier's inputs. `toda train` then starts both from
          a logistic regression on the training data, where `add` starts at random.
        - `wide-add`, for the context model, also lets it see the encoder's vector of the turn, which knows
          the topic. It is the one for intents.
        - `replace` has a new classifier.

        Args:
            head: One of the names above.
            labels: The new model's labels.
            speaker_labels: By default, every speaker that this model tags can have all of `labels`.
            single_label: Give each turn exactly one label, as for intents.
            keep_signals: Keep the heads for signals and outcomes. Fine-tuning without labels for them would
                make them wrong, so by default they go.

        Example:
            ```python
            intents = model.with_head("replace", ["refund", "delivery", "other"], single_label=True)
            ```
        """
        self._check_head(head, labels)
        if speaker_labels is None:
            had = self.config.speaker_labels or {}
            speaker_labels = {speaker: list(labels) if had[speaker] else [] for speaker in had}
        config = copy.deepcopy(self.config)
        config.update(label_settings(list(labels), speaker_labels, single_label))
        config.head = head
        if head == "wide-add":
            config.toda_format_version = FORMAT_VERSION
        config.pretrained_labels = None if head == "replace" else self.config.classifier_labels

        fresh = ["adapter", "shortcut", "past_adapter", *["classifier"] * (head == "replace")]
        if len(config.speakers) != len(self.config.speakers):
            fresh.append("speaker_embedding")
        if not keep_signals:
            config.signals, config.speaker_signals = [], {}
            fresh.append("signal_")
        if not keep_signals or head == "replace":  # the outcome is read off the classifier's scores
            config.outcomes = []
            fresh.append("outcome_")
        return self._rebuilt(config, tuple(fresh))

    def _check_head(self, head: str, labels: Sequence[str]) -> None:
        if head not in self.heads:
            raise ValueError(f"this model's heads are {', '.join(self.heads)}, not {head!r}")
        if self.config.head in ADDING_HEADS and head != "replace":
            raise ValueError("this model has an added layer already; start from the one that it came from")
        if isinstance(labels, str) or not labels or len(set(labels)) < len(labels):
            raise ValueError("labels should be a list of distinct names")
        outside = [label for label in labels if label not in self.config.classifier_labels]
        if head == "filter" and outside:
            raise ValueError(
                f"filter keeps only labels that the model was pre-trained on, and {outside[0]!r} is not one; "
                "for another schema, use stable-add, add or replace"
            )

    def _build_head(self, width: int) -> None:
        outputs, labels = len(self.config.classifier_labels), len(self.config.labels)
        self.classifier = nn.Linear(width, outputs)
        if self.config.head in ADDING_HEADS:
            self.adapter = nn.Linear(outputs, labels)
        if self.config.head in FITTED_HEADS:
            self.shortcut = nn.Linear(
                width * (2 if self.config.head == "wide-add" else 1), labels, bias=False
            )

    @property
    def _filtered_columns(self) -> list[int]:
        return [self.config.classifier_labels.index(label) for label in self.config.labels]

    def _read_out(self, features: Tensor, *for_shortcut: Tensor) -> Tensor:
        logits = self.classifier(features)
        if self.config.head == "filter":
            return logits[..., self._filtered_columns]
        if self.config.head in FITTED_HEADS:
            return self.adapter(logits) + self.shortcut(torch.cat([features, *for_shortcut], dim=-1))
        return self.adapter(logits) if self.config.head == "add" else logits

    def loss(
        self, logits: Tensor, labels: Tensor, weights: Tensor | None = None, count: Tensor | None = None
    ) -> Tensor:
        """Return the mean loss over the known labels, or over `count` of them when the batch is split."""
        known = labels != IGNORED
        weights = known.float() if weights is None else known * weights
        targets, logits = labels.clamp(min=0).float(), logits.float()
        if self.config.is_single_label:
            # Times the number of choices, which makes it a mean over turns.
            total = -(logits.log_softmax(-1) * targets * weights * known.sum(-1, keepdim=True)).sum()
        else:
            total = binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")
        return total / torch.as_tensor(known.sum() if count is None else count).clamp(min=1)

    def _init_weights(self, module: nn.Module) -> None:
        # Through torch.nn.init only: transformers guards those calls from overwriting loaded weights.
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=0.5)
        elif isinstance(module, nn.RNNBase | nn.Linear | nn.LayerNorm):
            module.reset_parameters()


class EncoderTagger(TaggerModel[Carried], EncoderModel):
    """A tagger over a BERT-like encoder."""

    def halve_encoder(self) -> None:
        """Put the encoder in half precision, for tagging on a GPU. The head is cheap, and stays as it is."""
        self.encoder.half()
