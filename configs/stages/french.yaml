# The French model's first stage. English teaches what the French corpora lack: heads, types, speakers and quotations.
model:
  encoder: FacebookAI/xlm-roberta-base
  encoder_revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
  lora_rank: 16
  language: fr
training:
  start_from: accurate
  fresh_encoder: true
  int8_encoder: true
  encoder_lr: 8.0e-4
  head_lr: 8.0e-4
  linker_lr: 1.0e-3
  word_dropout: 0.03
  chain_noise: 0.2
  raw_text: 0.5
  closed_spaces: 0.9
  given_mentions: 0.05
  kb_dropout: 0.05
  tables: 0.2
  aligned: 0.25
  hasty_text: 0.08
  namesakes: 0.2
data:
  train:
    - {source: data/french/democrat-train.jsonl, repeat: 5}
    - data/french/democrat-train-legal.jsonl
    - data/french/litbank-train.jsonl
    - data/french/winer-train.jsonl
    - {source: data/french/wikipedia-links-train.jsonl, repeat: 0.07}
    - {source: "gum:train-open", repeat: 3, language: en}
    - {source: data/litbank/train.jsonl.gz, repeat: 0.5, language: en}
    - {source: data/gap/gap-development.tsv, repeat: 0.5, language: en}
    - {source: french-written.jsonl, language: en}
  dev: data/french/democrat-dev.jsonl
  kb: data/kb
  other_kbs: [wikipedia, data/french/kb, data/french/small-kb]
  batch_tokens: 1000
  passage_words: 1000
trainer:
  max_epochs: 1
  max_steps: 1150 # with two processes, about four fifths of the epoch
