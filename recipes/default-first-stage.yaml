# The first stage of the bundled tagger: acts, from the four booking corpora that allow it.
# default.yaml goes on from here.
model: context
base_model: sentence-transformers/all-MiniLM-L6-v2
encoder_dropout: 0  # one pass over the data does not overfit, and dropout is slow on a CPU
lone_turn_weight: 0.15

# Passes over each config in one epoch: the small corpora come round more often.
config:
  sgd-universal: 1
  dstc-universal: 1
  m2m-universal: 5
  multiwoz-universal: 4
ignore_acts:
  multiwoz: [user-hi]  # it labels 13 of some 380 greetings
rare_acts: [deny, repeat, restart, user-confirm, user-hi, sys-hi, sys-impl-confirm, sys-negate]
chat_noise: 1

output_dir: runs/default-first-stage
seed: 0
num_train_epochs: 1
per_device_train_batch_size: 8
learning_rate: 1.5e-4
head_learning_rate: 2e-3
