# What the French model's longest stage changes in french.yaml: all of the links, and more of the rest.
seed_everything: 2
training:
  start_from: french-joint/model.ckpt
  fresh_encoder: false
  encoder_lr: 9.0e-4
  head_lr: 7.0e-4
  linker_lr: 1.5e-3
  word_dropout: 0.05
data:
  train:
    - {source: data/french/democrat-train.jsonl, repeat: 12}
    - {source: data/french/democrat-train-legal.jsonl, repeat: 3}
    - {source: data/french/litbank-train.jsonl, repeat: 3}
    - {source: french-names.jsonl, repeat: 4}
    - data/french/wikipedia-links-train.jsonl
    - french-clues.jsonl
    - {source: french-written-fr.jsonl, repeat: 6}
    - {source: "gum:train-open", repeat: 6, language: en}
    - {source: data/litbank/train.jsonl.gz, language: en}
    - {source: data/gap/gap-development.tsv, repeat: 2, language: en}
    - {source: french-written.jsonl, repeat: 2, language: en}
    - {source: french-made-links.jsonl, language: en}
    - {source: data/wikipedia-links/news-train.jsonl.gz, language: en}
    - {source: data/conel/train.jsonl.gz, language: en}
  batch_tokens: 1800
trainer:
  max_steps: -1 # the whole epoch
