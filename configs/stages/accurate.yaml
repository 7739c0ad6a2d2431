# The accurate model's first stage: mentions, chains and quotes.
model:
  encoder: FacebookAI/roberta-base
  encoder_revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
  lora_rank: 16
  window: 384
  size: 320
  entity_words: sentence-transformers/all-MiniLM-L6-v2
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
    - {source: "gum:train-open", repeat: 7}
    - {source: data/litbank/train.jsonl.gz, repeat: 2}
    - {source: data/gap/gap-development.tsv, repeat: 2}
    - made-text.jsonl
  dev: gum:dev-open
  kb: data/kb
  passage_words: 1300
  batch_tokens: 1000
trainer:
  max_epochs: 1
