# What the accurate model changes in joint.yaml. Its encoder is slow, so the stage is shorter.
training:
  start_from: accurate-long-texts/model.ckpt
  encoder_lr: 3.0e-4
data:
  train:
    - {source: retold.jsonl, repeat: 0.23, may_be_empty: true}
    - written.jsonl
    - {source: "gum:train-open", repeat: 2}
    - {source: data/litbank/train.jsonl.gz, repeat: 0.3}
    - {source: data/gap/gap-development.tsv, repeat: 0.7}
    - {source: made-text-joint.jsonl, repeat: 0.5}
    - {source: data/wikipedia-links/train-2.jsonl.gz, repeat: 0.012}
    - {source: data/wikipedia-links/news-train.jsonl.gz, repeat: 0.23}
    - data/conel/train.jsonl.gz
    - {source: made-links.jsonl, repeat: 0.035}
