# What the French model's last stage changes in french.yaml: lower rates, and more links.
seed_everything: 1
training:
  start_from: french/model.ckpt
  fresh_encoder: false
  encoder_lr: 4.0e-4
  head_lr: 4.0e-4
data:
  train:
    - {source: data/french/democrat-train.jsonl, repeat: 2}
    - {source: data/french/litbank-train.jsonl, repeat: 0.3}
    - {source: data/french/winer-train.jsonl, repeat: 0.4}
    - {source: data/french/wikipedia-links-train.jsonl, repeat: 0.11}
    - {source: "gum:train-open", language: en}
    - {source: french-written.jsonl, repeat: 0.5, language: en}
    - {source: french-made-links.jsonl, language: en}
