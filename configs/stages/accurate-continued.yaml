# More of accurate.yaml, at lower rates and with more of GAP.
seed_everything: 1
training:
  start_from: accurate/model.ckpt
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
    - {source: "gum:train-open", repeat: 5}
    - {source: data/litbank/train.jsonl.gz, repeat: 2}
    - {source: data/gap/gap-development.tsv, repeat: 3}
    - made-text-continued.jsonl
  dev: gum:dev-open
  kb: data/kb
  passage_words: 1300
  batch_tokens: 1000
trainer:
  max_epochs: 1
