# Later descriptions, written names and long chains.
training:
  start_from: linker/model.ckpt
  freeze_mentions: true
  freeze_antecedents: true
  int8_encoder: true
  linker_lr: 2.0e-3
  word_dropout: 0.0
  chain_noise: 0.2
  kb_dropout: 0.05
  tables: 0.3
  aligned: 0.25
  hasty_text: 0.13
  namesakes: 0.2
data:
  train:
    - data/wikipedia-links/train-2.jsonl.gz
    - {source: data/wikipedia-links/news-train.jsonl.gz, repeat: 4}
    - {source: data/conel/train.jsonl.gz, repeat: 4}
    - {source: "gum:train-open", repeat: 10}
    - made-links.jsonl
    # It has no links, and shows descriptions that mean no name before them.
    - data/litbank/train.jsonl.gz
  dev:
    - data/conel/dev.jsonl.gz
    - gum:dev-open
  kb: data/kb
  other_kbs: [wikipedia]
  batch_tokens: 1400
  passage_words: 25000
trainer:
  max_steps: 4000
  check_val_every_n_epoch: null # it ends within its first epoch
  val_check_interval: 1000
