# The first stage of the ready tracker: public corpora, at a steady rate. tracker-second-stage.yaml goes on from here.
# It sees neither MultiWOZ nor SGD's unseen services, and so starts from the public encoder, not the bundled tagger.
model: guided
base_model: sentence-transformers/all-MiniLM-L6-v2
encoder_dropout: 0
schema_noise: 0.25
value_noise: 0.1
quiet_turns: 0.25
max_service_turns: 1000  # many services teach more than many turns of one
max_eval_dialogues: 60

config:
  sgd-slots: 1
  m2m-slots: 1
  star-slots: 0.4
  multidogo-slots: 0.06  # its labels are noisy
  nlupp-slots: 0.6

output_dir: runs/tracker-first-stage
seed: 0
max_steps: 1400
per_device_train_batch_size: 16
learning_rate: 1.5e-4
head_learning_rate: 1e-3
warmup_steps: 107
lr_scheduler_type: constant_with_warmup
