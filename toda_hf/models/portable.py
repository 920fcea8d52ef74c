"""A model that saves all that it needs to run where toda is not installed: its code and its tokenizer."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import torch
from transformers import AutoTokenizer, PreTrainedModel
from transformers.dynamic_module_utils import get_relative_import_files

TOKENIZER_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")


class PortableModel(PreTrainedModel):
    kind: ClassVar[str]  # what users call such a model
    command: ClassVar[str]  # the command that runs it
    auto_classes: ClassVar[tuple[str, ...]] = ("AutoModel",)
    pipelines: ClassVar[dict[str, type]] = {}
    tokenizer: Any = None

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load the model, with its tokenizer as `model.tokenizer` if the folder has one."""
        options = {name: kwargs[name] for name in TOKENIZER_OPTIONS if name in kwargs}
        loaded = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        config = getattr(model.config, "encoder_config", model.config)
        model.tokenizer = _load_tokenizer(pretrained_model_name_or_path, config, options)
        return loaded

    @contextmanager
    def predicting(self) -> Iterator[None]:
        """Switch off dropout and gradients for a while, also in the middle of a user's training."""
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
        """Save the weights and the config, the tokenizer, and the code that the Auto classes run."""
        # transformers would upload before the code and the tokenizer are in the folder.
        push = kwargs.pop("push_to_hub", False)
        # A user's subclass is saved as the class of ours that it extends.
        family: Any = next(base for base in type(self).__mro__ if _package(base) == __package__)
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


def _travelling_files(module: Path) -> set[Path]:
    """Return a module and all that it imports. A file of `toda_hf.data` takes the place of its stand-in."""
    files = {module, *map(Path, get_relative_import_files(module))}
    if __package__ != "toda_hf.models":  # this is a saved model's own copy, which has no stand-ins
        return files
    real = {file: module.parents[1] / "data" / file.name for file in files}
    shared = {file for file in real.values() if file.is_file()}
    imported = {Path(name) for file in shared for name in get_relative_import_files(file)}
    return {file for file in files if real[file] not in shared} | shared | imported


def _load_tokenizer(name: Any, config: Any, options: dict[str, Any]) -> Any:
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, config=config, trust_remote_code=False, **options)
    except (OSError, ValueError):
        return None
    # Where its files are missing, transformers makes up a tokenizer with no words.
    return tokenizer if len(tokenizer) > len(tokenizer.all_special_tokens) else None


def _package(class_: type) -> str:
    return class_.__module__.rpartition(".")[0]


def _reference(class_: type) -> str:
    return f"{class_.__module__.rpartition('.')[2]}.{class_.__name__}"
