# What the accurate model changes in chain-linker.yaml. Its encoder is slow, so the stage is shorter.
training:
  start_from: accurate-linker/model.ckpt
data:
  batch_tokens: 1000
trainer:
  max_steps: 1800
  val_check_interval: 900
