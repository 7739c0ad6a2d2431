# The accurate model's links: linker.yaml, but shorter, since its encoder is slow.
training:
  start_from: accurate-continued/model.ckpt
  freeze_mentions: true
  int8_encoder: true
  head_lr: 1.0e-4
  linker_lr: 3.0e-3
  word_dropout: 0.0
  chain_noise: 0.2
  kb_dropout: 0.05
  tables: 0.3
  aligned: 0.25
  hasty_text: 0.1
  namesakes: 0.2
data:
  train:
    - data/wikipedia-links/train-1.jsonl.gz
    - {source: data/wikipedia-links/news-train.jsonl.gz, repeat: 6}
    - {source: data/conel/train.jsonl.gz, repeat: 4}
    - {source: "gum:train-open", repeat: 6}
    # These have no links, and keep the chains from drifting.
    - data/litbank/train.jsonl.gz
    - data/gap/gap-development.tsv
    - made-text.jsonl
  dev:
    - data/wikipedia-links/news-dev.jsonl.gz
    - gum:dev-open
  kb: data/kb
  other_kbs: [wikipedia]
  batch_tokens: 900
trainer:
  max_steps: 3000
  check_val_every_n_epoch: null # it ends within its first epoch
  val_check_interval: 1000
