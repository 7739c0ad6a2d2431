# What the accurate model changes in joint.yaml. Its encoder is slow, so the stage is shorter.
training:
  start_from: accurate-chain-linker/model.ckpt
  encoder_lr: 4.0e-4
