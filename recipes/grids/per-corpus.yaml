# The bundled model, fine-tuned on all of one corpus. It has seen the training splits of DSTC, M2M, SGD and
# MultiWOZ in the universal schema, so the larger of those need only part of one more pass.
results: ../../benchmarks/results/per-corpus.jsonl

models:
  context:
    recipe: context.yaml
    base_model: bundled
    thesis: best
    learning_rate: 1e-4
    head_learning_rate: 1e-3
    per_device_train_batch_size: 4

cells:
  - {corpus: m2m, schema: &both [universal, original], model: context, keys: {num_train_epochs: 2}}
  - {corpus: frames, schema: *both, model: context, keys: {num_train_epochs: 3}}
  - corpus: e2e  # its rarest acts never reach a score of 0.5, so validation is kept to tune thresholds on
    schema: universal
    model: context
    keys: {num_train_epochs: 1.5, per_device_train_batch_size: 8, speakers: [user], max_turn_tokens: 64,
      train_on_validation: false, max_eval_dialogues: 1000, tune_thresholds: true}
  - {corpus: e2e, schema: original, model: context, keys: {num_train_epochs: 0.5, max_turn_tokens: 64}}
  - {corpus: multiwoz, schema: *both, model: context, keys: {num_train_epochs: 1}}
  - {corpus: dstc, schema: *both, model: context, keys: {num_train_epochs: 0.5}}
  - {corpus: sgd, schema: *both, model: context, keys: {num_train_epochs: 0.1, learning_rate: 3e-5}}
