# gum.yaml on a larger, cased encoder.
model:
  encoder: distilbert/distilroberta-base
training:
  encoder_lr: 1.0e-4
data:
  train: gum:train
  dev: gum:dev
  kb:
    - $JOINT_DATA/kb/wikipedia-core.jsonl.gz
    - $JOINT_DATA/kb/wikipedia-tail.jsonl.gz
trainer:
  max_epochs: 4
