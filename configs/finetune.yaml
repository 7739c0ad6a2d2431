# Adapt the released model to your own data. Add --data.train and --data.kb. See docs/training.md.
training:
  start_from: released
  retain: true
  encoder_lr: 5.0e-5
  head_lr: 3.0e-4
  linker_lr: 1.0e-3
  aligned: 0.6
trainer:
  max_epochs: 5
