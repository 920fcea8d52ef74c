# The bundled tagger: acts, signals and outcomes, for support conversations and for bookings.
# Train default-first-stage.yaml first.
model: context
base_model: runs/default-first-stage
encoder_dropout: 0
lone_turn_weight: 0.15
piece_characters: 300
emoji: true
topic_encoder: sentence-transformers/all-MiniLM-L6-v2  # so that users' own intents can be learnt from it
topic_weight: 0.04
calibrate: true
# Real chats are less plain than written ones. These two had the lowest log loss on the real validation chats.
signal_odds: 1.5
outcome_temperature: 5

# Passes over each config in one epoch. The booking corpora come round so that they are not forgotten.
config:
  support: 3
  support-mapped: 0.04
  sgd-universal: 0.3
  dstc-universal: 0.8
  m2m-universal: 2
  multiwoz-universal: 2.5
ignore_acts:
  multiwoz: [user-hi]  # it labels 13 of some 380 greetings
  support: [deny, repeat, restart]  # few of its conversations were labelled for these
rare_acts: [deny, repeat, restart, user-confirm, sys-impl-confirm, sys-negate]
chat_noise: 1

output_dir: runs/default
seed: 0
num_train_epochs: 1
per_device_train_batch_size: 8
learning_rate: 1.5e-4
head_learning_rate: 2e-3
