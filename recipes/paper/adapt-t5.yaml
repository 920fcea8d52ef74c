# Domain-adaptive pre-training of T5 at the paper's settings. For task-adaptive, name the target's config.
objective: span-corruption
base_model: google-t5/t5-small
config: dialoglue-text
block_size: 128
freeze_embeddings: false

num_train_epochs: 3
per_device_train_batch_size: 32
learning_rate: 5e-5
head_learning_rate: 5e-5
warmup_steps: 0
weight_decay: 0
