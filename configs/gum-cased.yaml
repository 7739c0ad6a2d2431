# A larger, cased encoder: the best mentions and chains that we have trained, and the released model's teacher.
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
