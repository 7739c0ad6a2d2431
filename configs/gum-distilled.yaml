# The model of gum.yaml, trained further on text that a teacher labelled. See docs/training.md.
training:
  start_from: runs/gum/model.ckpt
  encoder_lr: 1.5e-4
  head_lr: 7.0e-4
  linker_lr: 1.0e-3
data:
  train: [taught.jsonl, gum:train]
  dev: gum:dev
  kb:
    - $JOINT_DATA/kb/wikipedia-core.jsonl.gz
    - $JOINT_DATA/kb/wikipedia-tail.jsonl.gz
trainer:
  max_epochs: 2
