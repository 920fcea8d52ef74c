# The ready tracker, which fills any slots from their descriptions. Train its two earlier stages first.
# This last one adds what the corpora have little of: talk about other things, and slots that share a list.
model: guided
base_model: runs/tracker-second-stage
encoder_dropout: 0
schema_noise: 0.15
value_noise: 0.12
list_noise: 0.35
other_talk: 0.4
quiet_turns: 0.3
max_service_turns: 1100  # many services teach more than many turns of one
max_eval_dialogues: 60

config:
  sgd-slots: 1
  support-slots: 1.5
  m2m-slots: 0.2
  star-slots: 0.1
  multidogo-slots: 0.015  # its labels are noisy
  nlupp-slots: 0.3

output_dir: runs/tracker
seed: 2
max_steps: 2800
per_device_train_batch_size: 16
learning_rate: 1.3e-4
head_learning_rate: 6e-4
warmup_steps: 60
lr_scheduler_type: warmup_stable_decay
lr_scheduler_kwargs: {num_decay_steps: 1800, decay_type: linear}
