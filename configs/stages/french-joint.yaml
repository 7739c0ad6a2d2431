# What the French model's second stage changes in french.yaml: lower rates, more links, and written news, mail and notes.
seed_everything: 1
training:
  start_from: french/model.ckpt
  fresh_encoder: false
  encoder_lr: 3.0e-4
  head_lr: 3.0e-4
  linker_lr: 6.0e-4
data:
  train:
    - {source: french-written-fr.jsonl, repeat: 3}
    - {source: data/french/democrat-train.jsonl, repeat: 0.4}
    - {source: data/french/winer-train.jsonl, repeat: 0.15}
    - {source: data/french/wikipedia-links-train.jsonl, repeat: 0.025}
    - {source: "gum:train-open", repeat: 0.1, language: en}
    - {source: french-written.jsonl, repeat: 0.1, language: en}
    - {source: french-made-links.jsonl, repeat: 0.1, language: en}
trainer:
  max_steps: 220
