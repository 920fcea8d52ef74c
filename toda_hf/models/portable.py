"""A model that saves all that it needs to run where toda is not installed: its code and its tokenizer."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import torch
from transformers import AutoTokenizer, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase
from transformers.dynamic_module_utils import get_relative_import_files

from .errors import TodaError

TOKENIZER_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")
IMPORTING_PROCESS = os.getpid()

Model = TypeVar("Model", bound="PortableModel")


class PortableModel(PreTrainedModel):
    """The base of every tagger and tracker."""

    kind: ClassVar[str]  # what users call such a model
    command: ClassVar[str]  # the command that runs it
    auto_classes: ClassVar[tuple[str, ...]] = ("AutoModel",)
    pipelines: ClassVar[dict[str, type]] = {}
    tokenizer: PreTrainedTokenizerBase = None  # type: ignore[assignment]  # until one is loaded or set
    accepts_loss_kwargs = supports_gradient_checkpointing = True

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load a saved model, with its tokenizer as `model.tokenizer` if it has one.

        Args:
            pretrained_model_name_or_path: The model's folder or Hub id. The other arguments are those of
                `PreTrainedModel.from_pretrained`.

        Example:
            ```python
            model = ContextTagger.from_pretrained(DEFAULT_MODEL)
            ```
        """
        _use_one_thread_if_forked()
        # The Auto classes and `Tagger` pass a config. They want the class that was saved, not its parent.
        name, config = pretrained_model_name_or_path, kwargs.get("config")
        if isinstance(config, PreTrainedConfig) and cls is _family(cls):
            saved = cls._saved_class(config.architectures, name)
            if saved is not cls:
                return saved.from_pretrained(name, *args, **kwargs)
        options = {key: kwargs[key] for key in TOKENIZER_OPTIONS if key in kwargs}
        loaded = super().from_pretrained(name, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        config = getattr(model.config, "encoder_config", model.config)
        model.tokenizer = _load_tokenizer(name, config, options)
        return loaded

    @classmethod
    def _saved_class(cls, architectures: list[str] | None, name: object) -> type[Self]:
        """Return this class, or the subclass of it that a config names, which must have been imported."""
        if not architectures or architectures[0] == cls.__name__:
            return cls
        # By module, so that a class which a notebook has defined again counts once.
        found = {own.__module__: own for own in descendants(cls) if own.__name__ == architectures[0]}
        if len(found) != 1:
            problem = f"{len(found)} classes have that name" if found else "toda does not have its code"
            raise TodaError(
                f"{name} was saved from the class {architectures[0]}, and {problem}. In Python, import that "
                f"class and load the model with `{architectures[0]}.from_pretrained`."
            )
        return found.popitem()[1]

    def _wants_hidden_states(self, asked: bool | None) -> bool:
        return bool(self.config.output_hidden_states if asked is None else asked)

    def _tensors(self, arrays: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
        return {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}

    @contextmanager
    def predicting(self) -> Iterator[None]:
        """Switch off dropout and gradients for a while, also in the middle of a user's training."""
        _use_one_thread_if_forked()
        training = [module for module in self.modules() if module.training] if self.training else []
        for module in training:
            module.training = False
        try:
            with torch.inference_mode():
                yield
        finally:
            for module in training:
                module.training = True

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        """Save the weights and the config, the tokenizer, and the code that the Auto classes run.

        Args:
            save_directory: The folder to write. The other arguments are those of
                `PreTrainedModel.save_pretrained`.

        Example:
            ```python
            model.save_pretrained("my-tagger")
            tagger = Tagger("my-tagger")
            ```
        """
        # transformers would upload before the code and the tokenizer are in the folder.
        push = kwargs.pop("push_to_hub", False)
        # A subclass's code does not travel: `architectures` names it, and `from_pretrained` looks for it.
        family = _family(type(self))
        assert family.config_class is not None
        self.config.auto_map = {"AutoConfig": _reference(family.config_class)} | {
            name: _reference(family) for name in self.auto_classes
        }
        self.config.custom_pipelines = {
            task: {"impl": _reference(pipeline), "pt": ["AutoModel"]}
            for task, pipeline in self.pipelines.items()
        }
        super().save_pretrained(save_directory, *args, **kwargs)
        if not self.should_save_on_this_rank(args[0] if args else kwargs.get("is_main_process", True)):
            return
        for file in _travelling_files(Path(str(sys.modules[family.__module__].__file__))):
            Path(save_directory, file.name).unlink(missing_ok=True)  # never write through a link
            shutil.copyfile(file, Path(save_directory, file.name))
        if self.tokenizer is not None:
            self.tokenizer.save_pretrained(save_directory)
        if push:
            names = ("commit_message", "create_pr", "private", "token")
            options = {name: kwargs[name] for name in names if name in kwargs}
            self.push_to_hub(kwargs.get("repo_id", Path(save_directory).name), **options)


def _use_one_thread_if_forked() -> None:
    """Keep a forked worker, as of `datasets.map`, from waiting for ever on its parent's OpenMP threads."""
    if os.getpid() != IMPORTING_PROCESS:
        torch.set_num_threads(1)


def has_own_forward(model: PortableModel) -> bool:
    """Return whether a model is of a user's subclass that has replaced `forward`."""
    return type(model).forward is not _family(type(model)).forward


def _family(class_: type[PortableModel]) -> type[PortableModel]:
    """Return the class of toda's own that this one is or extends."""
    return next(base for base in class_.__mro__ if base.__module__.rpartition(".")[0] == __package__)


def descendants(class_: type[Model]) -> list[type[Model]]:
    """Return every subclass of this class that has been imported."""
    return [own for child in class_.__subclasses__() for own in (child, *descendants(child))]


def _travelling_files(module: Path) -> set[Path]:
    """Return a module and all that it imports. A file of `toda_hf.data` takes the place of its stand-in."""
    files = {module, *map(Path, get_relative_import_files(module))}
    if __package__ != "toda_hf.models":  # this is a saved model's own copy, which has no stand-ins
        return files
    real = {file: module.parents[1] / "data" / file.name for file in files}
    shared = {file for file in real.values() if file.is_file()}
    imported = {Path(name) for file in shared for name in get_relative_import_files(file)}
    return {file for file in files if real[file] not in shared} | shared | imported


def _load_tokenizer(
    name: str, config: PreTrainedConfig, options: dict[str, object]
) -> PreTrainedTokenizerBase | None:
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, config=config, trust_remote_code=False, **options)
    except (OSError, ValueError):
        return None
    # Where its files are missing, transformers makes up a tokenizer with no words.
    return tokenizer if len(tokenizer) > len(tokenizer.all_special_tokens) else None


def _reference(class_: type) -> str:
    return f"{class_.__module__.rpartition('.')[2]}.{class_.__name__}"
