# Extended named entities in French newspapers (HIPE-2020): types, components, nesting and metonymy.
model:
  taxonomy: hipe
training:
  start_from: french
  encoder_lr: 4.0e-4
  word_dropout: 0.04
  raw_text: 0.0
data:
  train: $JOINT_DATA/hipe/HIPE-data-v0.9-train-fr.tsv
  dev: $JOINT_DATA/hipe/HIPE-2022-v2.1-hipe2020-dev-fr.tsv
  passage_words: 400
  batch_size: 4
trainer:
  max_epochs: 8
  check_val_every_n_epoch: 8
