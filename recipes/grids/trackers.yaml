# The trackers, and what adaptive pre-training and augmentation add, cut to fit a CPU: MiniLM stands in for
# BERT-base, and Flan-T5-small to paraphrase and translate. All cells of a model take the same number of steps.
results: ../../benchmarks/results/trackers.jsonl

pretraining:
  dapt-spans: {recipe: ../adapt-minilm.yaml}
  tapt-spans: {recipe: ../adapt-minilm.yaml, config: target}
  tapt-tokens: {recipe: ../adapt-minilm.yaml, config: target, objective: masked-tokens}
  tapt-t5: {recipe: ../adapt-minilm.yaml, config: target, objective: span-corruption,
    base_model: google-t5/t5-small, learning_rate: 3e-4, max_steps: 500}

models:
  trippy: {recipe: &trippy ../trippy-multiwoz.yaml}
  mintl: {recipe: ../mintl-multiwoz.yaml}
  trippy-dapt-spans: {recipe: *trippy, pretraining: dapt-spans}
  trippy-tapt-spans: {recipe: *trippy, pretraining: tapt-spans}
  trippy-tapt-tokens: {recipe: *trippy, pretraining: tapt-tokens}
  trippy-entity-replacement: {recipe: *trippy, augment: entity-replacement}
  trippy-crop: {recipe: *trippy, augment: crop}
  trippy-rotate: {recipe: *trippy, augment: rotate}
  trippy-sequential: {recipe: *trippy, augment: sequential}
  trippy-paraphrase: {recipe: *trippy, augment: paraphrase, augment_model: google/flan-t5-small}
  trippy-translate: {recipe: *trippy, augment: translate, augment_model: google/flan-t5-small}
  # The best pre-training and the two best augmentations on validation, which share one level of 100%.
  trippy-combined: {recipe: *trippy, pretraining: tapt-tokens, augment: [crop, paraphrase],
    augment_level: 0.5, augment_model: {paraphrase: google/flan-t5-small}}
  mintl-tapt: {recipe: ../mintl-multiwoz.yaml, pretraining: tapt-t5}

cells:
  - {corpus: multiwoz21, schema: states, model: trippy, seed: [0, 1, 2]}
  - {corpus: multiwoz20, schema: states, model: trippy}
  # The three best augmentations and the best pre-training, by the first seed on validation.
  - corpus: multiwoz21
    schema: states
    model: [trippy-paraphrase, trippy-crop, trippy-rotate, trippy-tapt-tokens]
    seed: [0, 1, 2]
  - corpus: multiwoz21
    schema: states
    model: [mintl, trippy-dapt-spans, trippy-tapt-spans, trippy-entity-replacement, trippy-sequential,
      trippy-translate, trippy-combined, mintl-tapt]
