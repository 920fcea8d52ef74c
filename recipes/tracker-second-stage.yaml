# The second stage of the ready tracker, which adds the written support chats. Train tracker-first-stage.yaml first.
model: guided
base_model: runs/tracker-first-stage
encoder_dropout: 0
schema_noise: 0.2
value_noise: 0.12
quiet_turns: 0.35
max_service_turns: 1200  # many services teach more than many turns of one
max_eval_dialogues: 60

config:
  sgd-slots: 1
  support-slots: 3
  m2m-slots: 1
  star-slots: 0.2
  multidogo-slots: 0.03  # its labels are noisy
  nlupp-slots: 0.6

output_dir: runs/tracker-second-stage
seed: 1
max_steps: 3900
per_device_train_batch_size: 16
learning_rate: 1.5e-4
head_learning_rate: 1e-3
warmup_steps: 30
lr_scheduler_type: warmup_stable_decay
lr_scheduler_kwargs: {num_decay_steps: 2000, decay_type: linear}
