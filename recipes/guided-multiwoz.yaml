# The ready tracker, fine-tuned on the tenth of MultiWOZ that trippy-multiwoz.yaml trains on.
model: guided
base_model: tracker
config: multiwoz21-slots
keep_schema: true
closed_values: true
quiet_turns: 0.4
encoder_dropout: 0

seed: 0
num_train_epochs: 2
per_device_train_batch_size: 16
learning_rate: 1.5e-4
head_learning_rate: 5e-4
