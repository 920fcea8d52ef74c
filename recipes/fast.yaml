# The ready tagger `fast`: a narrow encoder of two layers, taught by the bundled tagger.
model: context
base_model: bundled  # only its tokenizer and what it knows of words
teacher: bundled
encoder_width: 128
encoder_layers: 2
context_size: 128
encoder_dropout: 0
lone_turn_weight: 0.15
vector_weight: 0.15
rewording: 0.35
signal_odds: 1.5  # it misses signals more than it invents them; chosen on the real validation chats

# Passes over each config in one epoch.
config:
  support: 5
  support-mapped: 0.15
  sgd-universal: 0.15
  dstc-universal: 0.15
  m2m-universal: 0.3
  multiwoz-universal: 0.5
unlabelled:
  dialoglue-text: 0.15
ignore_acts:
  multiwoz: [user-hi]
  support: [deny, repeat, restart]
rare_acts: [deny, repeat, restart, user-confirm, sys-impl-confirm, sys-negate]
chat_noise: 1

output_dir: runs/fast
seed: 0
num_train_epochs: 2
per_device_train_batch_size: 12
learning_rate: 1.5e-3
head_learning_rate: 2e-3
bf16: false  # at this width, converting costs more than it saves
save_steps: 1000
max_eval_dialogues: 100
