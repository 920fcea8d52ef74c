# Tables 3, 4 and 5 and figure 2 of Maheshwari and Nangi's paper, at its settings. It needs a GPU.
pretraining:
  dapt-tokens: {recipe: adapt-bert.yaml, objective: masked-tokens}
  tapt-tokens: {recipe: adapt-bert.yaml, objective: masked-tokens, config: target}
  dapt-tapt-tokens: {recipe: adapt-bert.yaml, objective: masked-tokens, config: target, pretraining: dapt-tokens}
  dapt-spans: {recipe: adapt-bert.yaml}
  tapt-spans: {recipe: adapt-bert.yaml, config: target}
  dapt-tapt-spans: {recipe: adapt-bert.yaml, config: target, pretraining: dapt-spans}
  dapt: {recipe: adapt-t5.yaml}
  tapt: {recipe: adapt-t5.yaml, config: target}
  dapt-tapt: {recipe: adapt-t5.yaml, config: target, pretraining: dapt}

models:
  trippy: {recipe: trippy.yaml}
  mintl: {recipe: mintl.yaml}
  trippy-dapt-tokens: {recipe: trippy.yaml, pretraining: dapt-tokens}
  trippy-tapt-tokens: {recipe: trippy.yaml, pretraining: tapt-tokens}
  trippy-dapt-tapt-tokens: {recipe: trippy.yaml, pretraining: dapt-tapt-tokens}
  trippy-dapt-spans: {recipe: trippy.yaml, pretraining: dapt-spans}
  trippy-tapt-spans: {recipe: trippy.yaml, pretraining: tapt-spans}
  trippy-dapt-tapt-spans: {recipe: trippy.yaml, pretraining: dapt-tapt-spans}
  mintl-dapt: {recipe: mintl.yaml, pretraining: dapt}
  mintl-tapt: {recipe: mintl.yaml, pretraining: tapt}
  mintl-dapt-tapt: {recipe: mintl.yaml, pretraining: dapt-tapt}
  trippy-entity-replacement: {recipe: trippy.yaml, augment: entity-replacement}
  trippy-crop: {recipe: trippy.yaml, augment: crop}
  trippy-rotate: {recipe: trippy.yaml, augment: rotate}
  trippy-sequential: {recipe: trippy.yaml, augment: sequential}
  trippy-paraphrase: {recipe: trippy.yaml, augment: paraphrase}
  trippy-translate: {recipe: trippy.yaml, augment: translate}
  mintl-entity-replacement: {recipe: mintl.yaml, augment: entity-replacement}
  mintl-crop: {recipe: mintl.yaml, augment: crop}
  mintl-rotate: {recipe: mintl.yaml, augment: rotate}
  mintl-sequential: {recipe: mintl.yaml, augment: sequential}
  mintl-paraphrase: {recipe: mintl.yaml, augment: paraphrase}
  mintl-translate: {recipe: mintl.yaml, augment: translate}
  trippy-tapt-rotate: {recipe: trippy.yaml, pretraining: tapt-spans, augment: rotate}
  mintl-tapt-paraphrase: {recipe: mintl.yaml, pretraining: tapt, augment: paraphrase}
  mintl-crop-25: {recipe: mintl.yaml, augment: crop, augment_level: 0.25}
  mintl-crop-50: {recipe: mintl.yaml, augment: crop, augment_level: 0.5}
  mintl-crop-75: {recipe: mintl.yaml, augment: crop, augment_level: 0.75}
  mintl-rotate-25: {recipe: mintl.yaml, augment: rotate, augment_level: 0.25}
  mintl-rotate-50: {recipe: mintl.yaml, augment: rotate, augment_level: 0.5}
  mintl-rotate-75: {recipe: mintl.yaml, augment: rotate, augment_level: 0.75}
  mintl-paraphrase-25: {recipe: mintl.yaml, augment: paraphrase, augment_level: 0.25}
  mintl-paraphrase-50: {recipe: mintl.yaml, augment: paraphrase, augment_level: 0.5}
  mintl-paraphrase-75: {recipe: mintl.yaml, augment: paraphrase, augment_level: 0.75}

cells:
  - corpus: [multiwoz20, multiwoz21]  # table 3
    schema: states
    model: [trippy, mintl, trippy-dapt-tokens, trippy-tapt-tokens, trippy-dapt-tapt-tokens, trippy-dapt-spans,
      trippy-tapt-spans, trippy-dapt-tapt-spans, mintl-dapt, mintl-tapt, mintl-dapt-tapt]
  - corpus: [multiwoz20, multiwoz21]  # table 4
    schema: states
    model: [trippy-entity-replacement, trippy-crop, trippy-rotate, trippy-sequential, trippy-paraphrase,
      trippy-translate, mintl-entity-replacement, mintl-crop, mintl-rotate, mintl-sequential,
      mintl-paraphrase, mintl-translate]
  - corpus: multiwoz21  # table 5
    schema: states
    model: [trippy-tapt-rotate, mintl-tapt-paraphrase]
  - corpus: multiwoz21  # figure 2
    schema: states
    model: [mintl-crop-25, mintl-crop-50, mintl-crop-75, mintl-rotate-25, mintl-rotate-50, mintl-rotate-75,
      mintl-paraphrase-25, mintl-paraphrase-50, mintl-paraphrase-75]
