# The default model's first stage: mentions, chains and quotes, from the accurate model's labels. See docs/training.md.
# A corpus that is listed again counts again.
model:
  encoder: sentence-transformers/all-MiniLM-L6-v2
training:
  encoder_lr: 2.5e-4
  word_dropout: 0.04
  raw_text: 0.4
  hasty_text: 0.06
  closed_spaces: 0.9
  given_mentions: 0.0
  tables: 0.0
data:
  train:
    - taught.jsonl
    - taught.jsonl
    - hard.jsonl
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
    - *pronouns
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
