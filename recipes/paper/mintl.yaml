# MinTL at its authors' settings, which Maheshwari and Nangi keep. For 2.0: --config multiwoz20-states
model: mintl
base_model: google-t5/t5-small
config: multiwoz21-states
max_tokens: 128  # theirs counts earlier turns, and this their tokens
closed_values: true
freeze_embeddings: false

max_eval_dialogues: 1000
num_train_epochs: 10  # theirs stops when the validation loss does not fall
per_device_train_batch_size: 64
learning_rate: 6e-4
