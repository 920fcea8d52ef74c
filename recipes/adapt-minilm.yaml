# Adaptive pre-training of MiniLM on a CPU. For your own log: --data chats.csv
objective: masked-spans
base_model: sentence-transformers/all-MiniLM-L6-v2
config: dialoglue-text
block_size: 64
encoder_dropout: 0

seed: 0
max_steps: 1000
per_device_train_batch_size: 16
learning_rate: 1.5e-4
head_learning_rate: 2e-3  # MiniLM comes without its layers for this objective
