# What the accurate model changes in long-texts.yaml. Its encoder is slow, so only the heads learn here.
training:
  start_from: accurate-chain-linker/model.ckpt
  freeze_encoder: true
  int8_encoder: true
  word_dropout: 0.0
  head_lr: 7.0e-4
  linker_lr: 1.0e-3
data:
  train:
    - {source: retold.jsonl, repeat: 0.7, may_be_empty: true}
    - {source: written.jsonl, repeat: 1.5}
    - "gum:train-open"
    - {source: data/litbank/train.jsonl.gz, repeat: 0.5}
    - {source: data/gap/gap-development.tsv, repeat: 0.3}
    - made-text-joint.jsonl
    - {source: data/wikipedia-links/train-1.jsonl.gz, repeat: 0.015}
    - {source: data/wikipedia-links/news-train.jsonl.gz, repeat: 0.3}
    - {source: made-links.jsonl, repeat: 0.03}
