"""Runs a sequence-to-sequence model over many short texts."""

import torch
from tqdm.auto import tqdm
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from toda_hf.data.errors import TodaError, first_line
from toda_hf.models.precision import native_precision

BEAMS_PER_CALL = 64
MAX_TOKENS = 128  # a longer text is left alone, where cutting it would lose its end


class Generator:
    """A sequence-to-sequence model that rewrites texts in batches."""

    def __init__(self, name: str, instruction: str) -> None:
        """Load the model. A T5 does many tasks, so it gets the instruction before each text."""
        device = torch.accelerator.current_accelerator(check_available=True)
        is_halved = native_precision(on_cpu=device is None) == "bf16"  # T5 overflows in fp16
        dtype = torch.bfloat16 if is_halved else torch.float32
        try:
            self._model = AutoModelForSeq2SeqLM.from_pretrained(
                name, dtype=dtype, use_safetensors=True, trust_remote_code=False
            )
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError, ImportError) as error:
            raise TodaError(
                f"Cannot load {name!r}: {first_line(error)}. Name any sequence-to-sequence model in its "
                "place, such as google/flan-t5-base: --model, or augment_model in a recipe."
            ) from error
        self._model.to(device or "cpu")
        self._prefix = instruction if self._model.config.model_type.endswith("t5") else ""
        self._limit = min(MAX_TOKENS, getattr(self._model.config, "max_position_embeddings", MAX_TOKENS))

    @torch.inference_mode()
    def __call__(self, texts: list[str], beams: int) -> list[list[str]]:
        """Return the beams for each text, the likeliest first, and none for an empty or too long text."""
        prompts = [self._prefix + text.encode(errors="ignore").decode() for text in texts]
        ids = self._tokenizer(prompts, verbose=False)["input_ids"] if texts else []
        fitting = [at for at, text in enumerate(texts) if text and len(ids[at]) <= self._limit]
        fitting.sort(key=lambda at: len(ids[at]))
        written: list[list[str]] = [[] for _ in texts]
        size = BEAMS_PER_CALL // beams
        for start in tqdm(range(0, len(fitting), size), unit=" batches", delay=1, leave=False, disable=None):
            batch = fitting[start : start + size]
            inputs = self._tokenizer.pad({"input_ids": [ids[at] for at in batch]}, return_tensors="pt")
            outputs = self._model.generate(
                **inputs.to(self._model.device),
                num_beams=beams,
                num_return_sequences=beams,
                do_sample=False,
                max_length=min(len(ids[batch[-1]]) * 3 // 2 + 4, self._limit),
            )
            for at, own in zip(batch, outputs.split(beams), strict=True):
                written[at] = self._tokenizer.batch_decode(own, skip_special_tokens=True)
        return written
