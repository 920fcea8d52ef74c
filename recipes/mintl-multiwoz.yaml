# MinTL for a CPU and a tenth of MultiWOZ.
model: mintl
base_model: google-t5/t5-small
config: multiwoz21-states
closed_values: true
max_tokens: 0  # just the state and the latest two turns
encoder_dropout: 0

seed: 0
max_steps: 1600
per_device_train_batch_size: 16
learning_rate: 6e-4
