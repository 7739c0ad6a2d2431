# The accurate model's last stage: linker.yaml, shorter, since its encoder is slow. See docs/training.md.
training:
  start_from: runs/accurate-continued/model.ckpt
  freeze_mentions: true
  int8_encoder: true
  head_lr: 1.0e-4
  linker_lr: 3.0e-3
  word_dropout: 0.0
  chain_noise: 0.2
  kb_dropout: 0.05
  tables: 0.3
  aligned: 0.25
  hasty_text: 0.1
  namesakes: 0.2
data:
  train:
    - $JOINT_DATA/wikipedia-links/train-1.jsonl.gz
    - &news $JOINT_DATA/wikipedia-links/news-train.jsonl.gz
    - *news
    - *news
    - *news
    - *news
    - *news
    - &chats $JOINT_DATA/conel/train.jsonl.gz
    - *chats
    - *chats
    - *chats
    - gum:train-open
    - gum:train-open
    - gum:train-open
    - gum:train-open
    - gum:train-open
    - gum:train-open
    # These have no links, and keep the chains from drifting.
    - $JOINT_DATA/litbank/train.jsonl.gz
    - $JOINT_DATA/gap/gap-development.tsv
    - made.jsonl
  dev:
    - $JOINT_DATA/wikipedia-links/news-dev.jsonl.gz
    - gum:dev-open
  kb:
    - $JOINT_DATA/kb/wikipedia-core.jsonl.gz
    - $JOINT_DATA/kb/wikipedia-tail.jsonl.gz
  other_kbs: [wikipedia]
  batch_tokens: 900
trainer:
  max_steps: 3000
