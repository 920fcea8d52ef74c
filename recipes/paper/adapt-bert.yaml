# Domain-adaptive pre-training of BERT at the paper's settings. For task-adaptive, name the target's config.
objective: masked-spans
base_model: google-bert/bert-base-uncased
config: dialoglue-text
block_size: 128
freeze_embeddings: false

num_train_epochs: 3
per_device_train_batch_size: 32
learning_rate: 5e-5
head_learning_rate: 5e-5
warmup_steps: 0
weight_decay: 0
