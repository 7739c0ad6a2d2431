# The default model's second stage: student.yaml at lower rates, on the pronouns that are hard. See docs/training.md.
seed_everything: 1
training:
  start_from: runs/student/model.ckpt
  encoder_lr: 1.8e-4
  head_lr: 5.0e-4
  linker_lr: 1.0e-3
  word_dropout: 0.04
  raw_text: 0.4
  hasty_text: 0.06
  closed_spaces: 0.9
  given_mentions: 0.0
  tables: 0.0
data:
  train:
    - hard.jsonl
    - gum:train-open
    - gum:train-open
    - $JOINT_DATA/litbank/train.jsonl.gz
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
