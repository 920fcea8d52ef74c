# TripPy on film bookings, in minutes on a CPU.
model: trippy
base_model: sentence-transformers/all-MiniLM-L6-v2
config: sim-m-states
max_tokens: 32  # its values are nearly all in the latest two turns
value_noise: {movie: 0.8, theatre_name: 0.2, time: 0.3}  # new films come out, and training has only 24
encoder_dropout: 0

seed: 0
num_train_epochs: 8
per_device_train_batch_size: 16
learning_rate: 1.5e-4
head_learning_rate: 2e-3
