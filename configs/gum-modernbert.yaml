# GUM on a larger, cased encoder with wider windows. For a GPU, where it runs in bf16.
model:
  encoder: answerdotai/ModernBERT-base
  window: 1024
  size: 512
  antecedents: 50
training:
  encoder_lr: 5.0e-5
  head_lr: 5.0e-4
data:
  train: gum:train
  dev: gum:dev
  kb:
    - $JOINT_DATA/kb/wikipedia-core.jsonl.gz
    - $JOINT_DATA/kb/wikipedia-tail.jsonl.gz
  batch_tokens: 4096
trainer:
  max_epochs: 15
