# The default model's first stage: mentions, chains and quotes, from the accurate model's labels.
model:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  entity_words: sentence-transformers/all-MiniLM-L6-v2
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
    - {source: taught-articles.jsonl, repeat: 2}
    - {source: taught-news.jsonl, repeat: 2}
    - {source: taught-chats.jsonl, repeat: 2}
    - {source: hard-pronouns.jsonl, may_be_empty: true}
    - {source: "gum:train-open", repeat: 7}
    - {source: data/litbank/train.jsonl.gz, repeat: 2}
    - {source: data/gap/gap-development.tsv, repeat: 4}
    - made-text-student.jsonl
  dev: gum:dev-open
  kb: data/kb
  passage_words: 1300
  batch_tokens: 1000
trainer:
  max_epochs: 1
