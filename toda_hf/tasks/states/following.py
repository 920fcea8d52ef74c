"""Loads either kind of tracker behind the same methods, so that `Tracker` need not tell them apart."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from toda_hf.data.dialogue import Dialogue, Turn
from toda_hf.data.errors import TodaError
from toda_hf.data.slots import Schema
from toda_hf.models.guided_memory import GuidedMemory
from toda_hf.models.guided_tracking import COLUMNS, Network, SlotFollower, chosen_schema
from toda_hf.models.tracking import ONLY_OWN_SLOTS, SYSTEM, Memory, Tracked, track_dialogues
from toda_hf.ready_models import locate
from toda_hf.runtime.runners import AUTO, ONNX, TORCH, suits_8_bits, usable_backend

if TYPE_CHECKING:
    from toda_hf.models.modeling_tracker import StateModel, TrackerModel

Progress = Callable[[int], object] | None


class TrainedSlots:
    """Follows the slots that a TripPy or a MinTL was trained on."""

    columns: tuple[str, ...] = ("state",)
    schema: Schema | None = None

    def __init__(self, model: "TrackerModel[Any]") -> None:
        self.network = model
        self.names = model.config.slots

    def track(self, dialogues: Sequence[Dialogue], progress: Progress) -> list[list[Tracked]]:
        """Return a result for each turn of each dialogue."""
        return track_dialogues(dialogues, self.network.changes_of, progress)

    def hear(self, turn: Turn, memory: Memory | None) -> tuple[Tracked, Memory]:
        """Return the result for one more turn, and the memory after it."""
        heard = (memory or Memory()).hearing(turn)
        if turn.speaker == SYSTEM:
            return {"state": None}, heard
        memory = heard.changed(self.network.changes_of([heard])[0])
        return {"state": dict(memory.state)}, memory


class DescribedSlots:
    """Follows the slots of a schema, with a schema-guided tracker."""

    columns = COLUMNS

    def __init__(self, network: Network, schema: Schema) -> None:
        self.network = network
        self.schema = schema
        self.names = [slot.name for slot in schema]
        self._follower = SlotFollower(network, schema)

    def track(self, dialogues: Sequence[Dialogue], progress: Progress) -> Sequence[Sequence[Tracked]]:
        """Return a result for each turn of each dialogue."""
        return self._follower.track(dialogues, progress)

    def hear(self, turn: Turn, memory: GuidedMemory | None) -> tuple[Tracked, GuidedMemory]:
        """Return the result for one more turn, and the memory after it."""
        (memory,) = self._follower.hear([turn], [memory or GuidedMemory()])
        return self._follower.result(turn, memory), memory


def load_following(
    model: "str | StateModel", schema: Schema | None, revision: str | None, backend: str, device: str | None
) -> TrainedSlots | DescribedSlots:
    """Return what follows a schema's slots, or with no schema the model's own."""
    return following_of(load_network(model, revision, backend, device), schema)


def following_of(network: Any, schema: Schema | None) -> TrainedSlots | DescribedSlots:
    """Return the same for a network that is loaded already."""
    if hasattr(network, "words"):
        return DescribedSlots(network, chosen_schema(schema, network.config.slots))
    if schema is not None:
        raise TodaError(ONLY_OWN_SLOTS)
    return TrainedSlots(network)


def load_network(model: "str | StateModel", revision: str | None, backend: str, device: str | None) -> Any:
    """Return a tracker's network: in ONNX Runtime on a CPU where that can run it, and else in torch."""
    backend = usable_backend(model, backend, device)
    if isinstance(model, str) and backend != TORCH:
        from toda_hf.runtime.onnx.guided import OnnxGuided, SavedGuided

        folder = locate(model, revision)
        try:
            quantised = backend == ONNX or (backend == AUTO and suits_8_bits(folder))
            return OnnxGuided(SavedGuided(folder, revision), quantised)
        except TodaError:  # torch reads more kinds of model, and refuses a damaged one in its turn
            if backend != AUTO:
                raise
    from toda_hf.models.modeling_tracker import StateModel
    from toda_hf.runtime.checkpoint import ready_model

    return ready_model(model, StateModel, revision, device)
