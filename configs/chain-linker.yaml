# The last stage of the default model: later descriptions, written names and long chains. See docs/training.md.
# A corpus that is listed again counts again.
training:
  start_from: runs/linker/model.ckpt
  freeze_mentions: true
  freeze_antecedents: true
  int8_encoder: true
  linker_lr: 2.0e-3
  word_dropout: 0.0
  chain_noise: 0.2
  kb_dropout: 0.05
  tables: 0.3
  aligned: 0.25
  hasty_text: 0.13
  namesakes: 0.2
data:
  train:
    - $JOINT_DATA/wikipedia-links/train-2.jsonl.gz
    - &news $JOINT_DATA/wikipedia-links/news-train.jsonl.gz
    - *news
    - *news
    - *news
    - &chats $JOINT_DATA/conel/train.jsonl.gz
    - *chats
    - *chats
    - *chats
    - &gum gum:train-open
    - *gum
    - *gum
    - *gum
    - *gum
    - *gum
    - *gum
    - *gum
    - *gum
    - *gum
    - made-links.jsonl
    # It has no links, and shows descriptions that mean no name before them.
    - $JOINT_DATA/litbank/train.jsonl.gz
  dev:
    - $JOINT_DATA/conel/dev.jsonl.gz
    - gum:dev-open
  kb:
    - $JOINT_DATA/kb/wikipedia-core.jsonl.gz
    - $JOINT_DATA/kb/wikipedia-tail.jsonl.gz
  other_kbs: [wikipedia]
  batch_tokens: 1400
  passage_words: 25000
trainer:
  max_steps: 4000
