# AIDA+, for holders of the Reuters licence. Not yet run on the real text.
# AIDA_PLUS is a folder of its JSON files, with `content`; their `tags` name the splits.
# KB is a KB whose ids are Wikipedia titles.
data:
  train: $AIDA_PLUS#train
  dev: $AIDA_PLUS#testa
  kb: $KB
trainer:
  max_epochs: 6
