# TripPy at its authors' settings, which Maheshwari and Nangi keep. For 2.0: --config multiwoz20-states
model: trippy
base_model: google-bert/bert-base-uncased
config: multiwoz21-states
slot_heads: published
max_tokens: 180
classifier_dropout: 0.3
offer_dropout: 0.5  # theirs always has the offers; this one also works without them
closed_values: true
freeze_embeddings: false

max_eval_dialogues: 1000
num_train_epochs: 10
per_device_train_batch_size: 48
learning_rate: 1e-4
head_learning_rate: 1e-4
warmup_steps: 0.1
weight_decay: 0
adam_epsilon: 1e-6
