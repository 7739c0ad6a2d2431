# Adapt the released model to your own data. Add --data.train, --data.dev and --data.kb.
training:
  start_from: released
  encoder_lr: 5.0e-5
  head_lr: 3.0e-4
  linker_lr: 1.0e-3
trainer:
  max_epochs: 5
