# gum.yaml on an encoder twice as deep.
model:
  encoder: sentence-transformers/all-MiniLM-L12-v2
training:
  encoder_lr: 1.5e-4
data:
  train: gum:train
  dev: gum:dev
  kb:
    - $JOINT_DATA/kb/wikipedia-core.jsonl.gz
    - $JOINT_DATA/kb/wikipedia-tail.jsonl.gz
trainer:
  max_epochs: 8
  check_val_every_n_epoch: 2
