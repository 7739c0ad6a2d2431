# OntoNotes 5.0, for holders of the LDC licence; for a GPU. Not yet run on the real text.
# ONTONOTES holds train/ and development/, with only the *_gold_conll files in them.
# It has no links, so GUM trains the linker and, as it marks singletons too, the mention head.
model:
  encoder: answerdotai/ModernBERT-base
  window: 1024
  size: 512
  antecedents: 50
training:
  encoder_lr: 3.0e-5
  head_lr: 3.0e-4
data:
  train: [$ONTONOTES/train, "gum:train"]
  dev: $ONTONOTES/development
  kb: $KB
  batch_tokens: 4096
trainer:
  max_epochs: 10
