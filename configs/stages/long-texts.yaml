# Who is who in long texts, mail and talk. The encoder and all the heads learn together.
seed_everything: 2
training:
  start_from: chain-linker/model.ckpt
  encoder_lr: 1.3e-4
  head_lr: 5.0e-4
  linker_lr: 1.0e-3
  word_dropout: 0.03
  chain_noise: 0.2
  raw_text: 0.5
  closed_spaces: 0.9
  given_mentions: 0.05
  kb_dropout: 0.05
  tables: 0.3
  aligned: 0.25
  hasty_text: 0.08
  namesakes: 0.2
data:
  train:
    - {source: retold.jsonl, may_be_empty: true}
    - {source: written.jsonl, repeat: 3}
    - {source: "gum:train-open", repeat: 3}
    - data/litbank/train.jsonl.gz
    - {source: data/gap/gap-development.tsv, repeat: 2}
    - made-text-joint.jsonl
    - {source: data/wikipedia-links/train-1.jsonl.gz, repeat: 0.04}
    - {source: data/wikipedia-links/news-train.jsonl.gz, repeat: 0.6}
    - data/conel/train.jsonl.gz
    - {source: made-links.jsonl, repeat: 0.06}
  dev: gum:dev-open
  kb: data/kb
  other_kbs: [wikipedia]
  batch_tokens: 1000
  passage_words: 3000
trainer:
  max_epochs: 1
