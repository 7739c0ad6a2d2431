# The accurate model, from roberta-base. See "Rebuilding the models" in docs/training.md.
# Steps run in the recipe's folder. `{size:N}` is N times --scale, and `{dump}` is the --dump option, if there is one.
steps:
  - script: scripts.data.gather data {dump}
    writes: data/kb/kb.json
  - script: scripts.data.made_text data/gap/gap-development.tsv --documents {size:5000}
    prints: made-text.jsonl
  - stage: accurate
  - script: scripts.data.made_text data/gap/gap-development.tsv --documents {size:3000} --seed 1
    prints: made-text-continued.jsonl
  - stage: accurate-continued
  - stage: accurate-linker
  - script: >-
      scripts.data.made_links data/wikipedia-links/train-1.jsonl.gz data/wikipedia-links/news-train.jsonl.gz
      data/conel/train.jsonl.gz data/long-texts.jsonl.gz --kb data/kb --avoid data/report-cases/later-clues.jsonl
      --later-clues {size:70000} --qualified-names {size:8000} --conversations {size:13000}
    prints: made-links.jsonl
  - stage: accurate-chain-linker
    configs: [chain-linker, accurate-chain-linker]
  - script: scripts.data.labelled written --most {size:2000} --checkpoint accurate-chain-linker/model.ckpt --kb data/kb
    prints: written.jsonl
  - script: >-
      scripts.data.labelled data/long-texts.jsonl.gz --most {size:100} --people data/gap/gap-development.tsv
      --checkpoint accurate-chain-linker/model.ckpt --kb data/kb
    prints: retold.jsonl
  - script: scripts.data.made_text data/gap/gap-development.tsv --documents {size:2000} --seed 3
    prints: made-text-joint.jsonl
  - stage: accurate-long-texts
    configs: [long-texts, accurate-long-texts]
  - stage: accurate-joint
    configs: [long-texts, joint, accurate-joint]
  - script: >-
      scripts.fit_decoder accurate-joint/model.ckpt accurate-decoder.ckpt --kb data/kb --epochs {size:8}
      --gold retold.jsonl 0.7 --gold written.jsonl 0.6 --gold gum:train-open 0.6 --gold data/litbank/train.jsonl.gz 0.3
    writes: accurate-decoder.ckpt
  - script: scripts.calibrate accurate-decoder.ckpt accurate.ckpt --kb data/kb --gold gum:dev-open data/litbank/dev.jsonl.gz
    writes: accurate.ckpt
