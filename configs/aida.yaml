# AIDA-CoNLL, for holders of the Reuters licence. Not yet run on the real text.
# AIDA is the path of AIDA-YAGO2-dataset.tsv. KB is a KB whose ids are Wikipedia titles.
data:
  train: $AIDA#train
  dev: $AIDA#testa
  kb: $KB
trainer:
  max_epochs: 6
