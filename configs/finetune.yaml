# Adapt the released model to your own data. Add --data.train and --data.kb. See docs/training.md.
training:
  start_from: released
  retain: true
  encoder_lr: 5.0e-5
  head_lr: 3.0e-4
  linker_lr: 2.0e-3
  word_dropout: 0.0
  chain_noise: 0.2
  aligned: 0.4
trainer:
  max_epochs: 5
