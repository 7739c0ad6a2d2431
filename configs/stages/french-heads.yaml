# What the French model's last stage changes in french.yaml: only chains and links are learnt, in many small steps.
seed_everything: 3
training:
  start_from: french-continued/model.ckpt
  fresh_encoder: false
  freeze_mentions: true
  head_lr: 1.5e-4
  linker_lr: 7.0e-4
  word_dropout: 0.05
data:
  train:
    - {source: data/french/wikipedia-links-train.jsonl, repeat: 0.26}
    - french-clues-more.jsonl
    - data/french/democrat-train.jsonl
    - {source: data/french/litbank-train.jsonl, repeat: 0.4}
    - {source: french-written-fr.jsonl, repeat: 2}
    - {source: "gum:train-open", repeat: 0.4, language: en}
    - {source: french-written.jsonl, repeat: 0.2, language: en}
    - {source: french-made-links.jsonl, repeat: 0.3, language: en}
    - {source: data/wikipedia-links/news-train.jsonl.gz, repeat: 0.15, language: en}
  batch_tokens: 1400
trainer:
  max_steps: 1000
