# The accurate model's first stage, and the default model's teacher: mentions, chains and quotes. See docs/training.md.
# A corpus that is listed again counts again.
model:
  encoder: FacebookAI/roberta-base
  encoder_revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
  lora_rank: 16
  window: 384
  size: 320
training:
  encoder_lr: 6.0e-4
  word_dropout: 0.04
  raw_text: 0.4
  hasty_text: 0.06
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
    - gum:train-open
    - gum:train-open
    - &novels $JOINT_DATA/litbank/train.jsonl.gz
    - *novels
    - &pronouns $JOINT_DATA/gap/gap-development.tsv
    - *pronouns
    - made.jsonl
  dev: gum:dev-open
  kb:
    - $JOINT_DATA/kb/wikipedia-core.jsonl.gz
    - $JOINT_DATA/kb/wikipedia-tail.jsonl.gz
  passage_words: 1300
  batch_tokens: 1000
trainer:
  max_epochs: 1
