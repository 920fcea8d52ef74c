"""Importing this module tells transformers of toda's models and pipelines, so no remote code is needed.

Example:
    ```python
    import toda_hf.auto
    from transformers import pipeline

    tag = pipeline("dialogue-acts", model=toda_hf.DEFAULT_MODEL)
    tag([{"speaker": "user", "text": "yes please"}])
    ```
"""

import transformers
from transformers.pipelines import PIPELINE_REGISTRY

from toda_hf.models.families import MODEL_TYPES
from toda_hf.models.portable import PortableModel


def _register(family: type[PortableModel]) -> None:
    assert family.config_class is not None
    transformers.AutoConfig.register(family.config_class.model_type, family.config_class, exist_ok=True)
    for name in family.auto_classes:
        getattr(transformers, name).register(family.config_class, family, exist_ok=True)
    for task, pipeline in family.pipelines.items():
        if task not in PIPELINE_REGISTRY.supported_tasks:
            PIPELINE_REGISTRY.register_pipeline(task, pipeline, pt_model=transformers.AutoModel)


for _family in MODEL_TYPES.values():
    _register(_family)
