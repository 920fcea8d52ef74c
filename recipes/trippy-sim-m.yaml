# TripPy on film bookings, in minutes on a CPU.
model: trippy
base_model: sentence-transformers/all-MiniLM-L6-v2
config: sim-m-states
max_tokens: 32  # its values are nearly all in the latest two turns
value_noise: 0.35  # the films of validation and test are not in training
encoder_dropout: 0

seed: 0
num_train_epochs: 6
per_device_train_batch_size: 16
learning_rate: 1.5e-4
head_learning_rate: 2e-3
