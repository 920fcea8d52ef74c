# The fast TripPy: MiniLM with shared heads, for a CPU and a tenth of MultiWOZ.
model: trippy
base_model: sentence-transformers/all-MiniLM-L6-v2
config: multiwoz21-states
closed_values: true
max_tokens: 0  # only 2% of the values are further back than the latest two turns
encoder_dropout: 0

seed: 0
max_steps: 1600  # about four epochs, and no more when dialogues are added
per_device_train_batch_size: 16
learning_rate: 2e-4
head_learning_rate: 2e-3
