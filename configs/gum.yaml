# GUM against the 729k-entity Wikipedia KB. It trains on a CPU.
model:
  encoder: sentence-transformers/all-MiniLM-L6-v2
data:
  train: gum:train
  dev: gum:dev
  kb:
    - $JOINT_DATA/kb/wikipedia-core.jsonl.gz
    - $JOINT_DATA/kb/wikipedia-tail.jsonl.gz
trainer:
  max_epochs: 8
  check_val_every_n_epoch: 2
