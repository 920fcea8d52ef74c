# The ready tagger `multilingual`: a public encoder of fifty languages, taught by the bundled tagger.
model: context
base_model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
teacher: bundled
frozen_layers: 8  # of 12: they keep the languages aligned, and need neither training nor storing
piece_characters: 300
encoder_dropout: 0
lone_turn_weight: 0.15
vector_weight: 0.05
signal_odds: 1.5  # this had the lowest log loss on the real validation chats in other languages

# Passes over each config in one epoch.
config:
  support: 1.8
  sgd-universal: 0.02
  dstc-universal: 0.04
  m2m-universal: 0.05
  multiwoz-universal: 0.1
unlabelled:
  bcontrast-translations: 0.8  # the teacher reads the English, and the student the German
ignore_acts:
  multiwoz: [user-hi]
  support: [deny, repeat, restart]
rare_acts: [deny, repeat, restart, user-confirm, sys-impl-confirm, sys-negate]
chat_noise: 1

output_dir: runs/multilingual
seed: 0
num_train_epochs: 1
per_device_train_batch_size: 4
learning_rate: 3e-4
head_learning_rate: 5e-4
max_eval_dialogues: 20
save_steps: 500
