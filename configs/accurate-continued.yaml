# The accurate model's second stage: more of accurate.yaml, at lower rates and with more of GAP. See docs/training.md.
seed_everything: 1
training:
  start_from: runs/accurate/model.ckpt
  encoder_lr: 5.0e-4
  head_lr: 6.0e-4
  linker_lr: 1.0e-3
  word_dropout: 0.04
  raw_text: 0.4
  hasty_text: 0.08
  closed_spaces: 0.9
  given_mentions: 0.0
  tables: 0.0
data:
  train:
    - gum:train-open
    - gum:train-open
    - gum:train-open
    - gum:train-open
    - gum:train-open
    - &novels $JOINT_DATA/litbank/train.jsonl.gz
    - *novels
    - &pronouns $JOINT_DATA/gap/gap-development.tsv
    - *pronouns
    - *pronouns
    - made-again.jsonl
  dev: gum:dev-open
  kb:
    - $JOINT_DATA/kb/wikipedia-core.jsonl.gz
    - $JOINT_DATA/kb/wikipedia-tail.jsonl.gz
  passage_words: 1300
  batch_tokens: 1000
trainer:
  max_epochs: 1
