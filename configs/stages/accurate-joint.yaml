# What the accurate model changes in joint.yaml. Its encoder is slow, so the stage is shorter.
training:
  start_from: accurate-long-texts/model.ckpt
  encoder_lr: 2.0e-4
  head_lr: 1.5e-4
  linker_lr: 3.0e-4
data:
  train:
    - {source: retold.jsonl, repeat: 0.05, may_be_empty: true}
    - {source: written.jsonl, repeat: 0.3}
    - {source: "gum:train-open", repeat: 0.6}
    - {source: data/litbank/train.jsonl.gz, repeat: 0.1}
    - {source: data/gap/gap-development.tsv, repeat: 0.3}
    - {source: made-text-joint.jsonl, repeat: 0.3}
    - {source: data/wikipedia-links/news-train.jsonl.gz, repeat: 0.08}
    - {source: made-links.jsonl, repeat: 0.008}
