"""The schema-guided tracker, which fills any slots from their names, descriptions and allowed values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, gelu
from transformers.utils import ModelOutput

from .configuration_tracker import GuidedConfig
from .dialogue import Dialogue
from .encoding import IGNORED
from .guided_choices import GATES, KEEP, NEVER, OFFER_START, POINTERS
from .guided_input import GuidedInput, Mark
from .guided_tracking import COLUMNS, SlotFollower, chosen_schema
from .guided_words import Words
from .known_values import KnownValues
from .modeling_tracker import StateModel
from .results import Result

INPUTS_PER_CALL = 16
TOPIC_WEIGHT = 0.1  # in the loss: every slot of a service repeats the same label


@dataclass
class GuidedOutput(ModelOutput):
    """What the tracker says of each slot.

    Attributes:
        loss: The training loss, if labels were given.
        logits: `(examples, slots, pointers, gates + places)`: where its value and the system's offer lie.
        topic_logits: `(examples, slots)`: whether the talk is about its service.
        hidden_states: The encoder's `(examples, places, width)` states at each layer, if they were asked for.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    topic_logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None


class GuidedTracker(StateModel):
    """A tracker that reads the slots' descriptions beside the latest turns, and points at each one's value.

    Args:
        config: Its settings. To start from pre-trained weights, use `from_encoder` or `from_pretrained`.

    Example:
        ```python
        model = GuidedTracker.from_pretrained("my-tracker")
        Tracker(model, slots={"day": "the day of the visit"}).track([{"speaker": "user", "text": "Friday"}])
        ```
    """

    config_class = GuidedConfig
    config: GuidedConfig
    columns = COLUMNS
    accepts_loss_kwargs = False  # each example weighs the same, however many labels it has

    def __init__(self, config: GuidedConfig) -> None:
        super().__init__(config)
        width, size = self._build_encoder(), len(POINTERS) * config.head_size
        self.mark_embedding = nn.Linear(len(Mark), width, bias=False)
        self.slot_mixer = nn.Linear(width, width)
        self.queries = nn.Linear(width, size)
        self.keys = nn.Linear(width, size)
        self.own_bonus = nn.Linear(width, len(POINTERS))
        self.gates = nn.Linear(width, len(POINTERS) * len(GATES))
        self.topic = nn.Linear(width, 1)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        word_weights: Tensor,
        position_ids: Tensor,
        token_type_ids: Tensor,
        marks: Tensor,
        attention_mask: Tensor,
        owned: Tensor,
        pooling: Tensor,
        labels: Tensor | None = None,
        topic_labels: Tensor | None = None,
        output_hidden_states: bool | None = None,
    ) -> GuidedOutput:
        """Return each slot's logits, and the loss if labels are given. `collate` makes the arguments.

        Args:
            input_ids: `(examples, places, tokens)`: the tokens that are summed into each place.
            word_weights: Each token's weight in that sum, which is 0 for padding.
            position_ids: `(examples, places)`.
            token_type_ids: 1 for the places of the turns, and 0 for those of the slots.
            marks: `(examples, places, marks)`: 1 for each `Mark` that a place has.
            attention_mask: `(examples, places, places)`: which places each one sees.
            owned: `(examples, slots, places)`: 1 where a place belongs to a slot.
            pooling: In the same shape, each place's share in the slot's vector.
            labels: In the shape of `logits`: 1 for every choice that is right, 0 for one that is wrong, and
                -100 for one that the pointer does not have. A pointer with no right choice teaches nothing.
            topic_labels: In the shape of `topic_logits`: 1, 0, or -100 where it is not known.
            output_hidden_states: Also return the encoder's `hidden_states`.
        """
        words = self.get_input_embeddings()(input_ids)
        summed = (words * word_weights[..., None].to(words.dtype)).sum(2)
        encoded = self.encoder(
            inputs_embeds=summed + self.mark_embedding(marks.to(words.dtype)),
            position_ids=position_ids,
            token_type_ids=token_type_ids,
            attention_mask=(~attention_mask[:, None]).to(words.dtype) * NEVER,
            output_hidden_states=self._wants_hidden_states(output_hidden_states),
        )
        places = encoded[0]
        slots = pooling.to(places.dtype) @ places
        slots = slots + gelu(self.slot_mixer(slots))
        queries, keys = (
            own.unflatten(-1, (len(POINTERS), -1)) for own in (self.queries(slots), self.keys(places))
        )
        pointed = torch.einsum("bspd,btpd->bspt", queries, keys).float() / self.config.head_size**0.5
        pointed = pointed + owned[:, :, None] * self.own_bonus(places).mT[:, None]
        logits = torch.cat([self.gates(slots).unflatten(-1, (len(POINTERS), -1)).float(), pointed], dim=-1)
        topic = self.topic(slots)[..., 0].float()
        if labels is None or topic_labels is None:
            return GuidedOutput(None, logits, topic, encoded.hidden_states)

        right = labels == 1
        among_all, among_right = (
            logits.masked_fill(~own, NEVER).logsumexp(-1) for own in (labels >= 0, right)
        )
        targets, weights = topic_labels.clamp(min=0).float(), (topic_labels != IGNORED) * TOPIC_WEIGHT
        total = ((among_all - among_right) * right.any(-1)).sum()
        total = total + binary_cross_entropy_with_logits(topic, targets, weights, reduction="sum")
        return GuidedOutput(total / len(logits), logits, topic, encoded.hidden_states)

    @cached_property
    def words(self) -> Words:
        """The tokenizer, in the form that the model's input is made with."""
        return Words(self.tokenizer.backend_tokenizer)

    @cached_property
    def known(self) -> KnownValues | None:
        """The values that typed words are matched with, if training said that no others are expected."""
        return KnownValues(self.config.known_values, closed=True) if self.config.known_values else None

    def track(self, dialogues: Sequence[Dialogue], slots: object = None) -> Sequence[Sequence[Result]]:
        return SlotFollower(self, chosen_schema(slots, self.config.slots)).track(dialogues)

    def find_no_offers(self) -> None:
        """Keep pointers that nothing will train from taking any words for the system's offer."""
        self.gates.bias.data.view(len(POINTERS), -1)[OFFER_START, KEEP] = -NEVER

    def collate(self, inputs: Sequence[GuidedInput]) -> dict[str, np.ndarray]:
        """Return several inputs as padded arrays, under the names that `forward` has for them."""
        arrays = [read.arrays() for read in inputs]
        return {name: stacked([own[name] for own in arrays]) for name in arrays[0]}

    def logits_of(self, inputs: Sequence[GuidedInput]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return the pointers' logits and the topic's, for each input."""
        order = sorted(range(len(inputs)), key=lambda at: len(inputs[at].places))
        found = {}
        for start in range(0, len(order), INPUTS_PER_CALL):
            batch = order[start : start + INPUTS_PER_CALL]
            with self.predicting():
                output = self(**self._tensors(self.collate([inputs[at] for at in batch])))
            rows = zip(batch, output.logits.cpu().numpy(), output.topic_logits.cpu().numpy(), strict=True)
            for at, logits, topic in rows:
                slots, choices = len(inputs[at].slots), len(GATES) + len(inputs[at].places)
                found[at] = logits[:slots, :, :choices], topic[:slots]
        return [found[at] for at in range(len(inputs))]

    def _init_weights(self, module: nn.Module) -> None:
        if module is self.mark_embedding:
            nn.init.normal_(self.mark_embedding.weight, std=0.005)
        elif isinstance(module, nn.Linear):
            module.reset_parameters()


def stacked(arrays: Sequence[np.ndarray], fill: int = 0) -> np.ndarray:
    """Stack arrays whose shapes differ, filling up each axis at its end."""
    stack = np.full((len(arrays), *np.max([own.shape for own in arrays], axis=0)), fill, arrays[0].dtype)
    for place, array in zip(stack, arrays, strict=True):
        place[tuple(map(slice, array.shape))] = array
    return stack
