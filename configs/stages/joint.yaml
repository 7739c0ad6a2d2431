# What the last stage changes in long-texts.yaml: lower rates, and more links, which then suit the changed encoder.
seed_everything: 3
training:
  start_from: decoder.ckpt
  encoder_lr: 5.0e-5
  head_lr: 2.0e-4
  linker_lr: 5.0e-4
  hasty_text: 0.12
data:
  train:
    - {source: retold.jsonl, repeat: 0.3, may_be_empty: true}
    - written.jsonl
    - {source: "gum:train-open", repeat: 2}
    - {source: data/litbank/train.jsonl.gz, repeat: 0.3}
    - data/gap/gap-development.tsv
    - made-text-joint.jsonl
    - {source: hard-pronouns.jsonl, repeat: 0.15, may_be_empty: true}
    - {source: data/wikipedia-links/train-2.jsonl.gz, repeat: 0.06}
    - {source: data/wikipedia-links/news-train.jsonl.gz, repeat: 0.7}
    - {source: data/conel/train.jsonl.gz, repeat: 2}
    - {source: made-links.jsonl, repeat: 0.11}
