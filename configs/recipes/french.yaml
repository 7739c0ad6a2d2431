# The French model, from xlm-roberta-base and the bundled accurate model's heads. It needs JOINT_DATA's French corpora.
steps:
  - script: scripts.data.gather data {dump}
    writes: data/kb/kb.json
  - script: scripts.data.gather.french data/french
    writes: data/french/kb/kb.json
  - script: >-
      scripts.data.made_links data/wikipedia-links/news-train.jsonl.gz data/conel/train.jsonl.gz --kb data/kb
      --avoid data/report-cases/later-clues.jsonl
      --later-clues {size:3000} --qualified-names {size:600} --conversations {size:600}
    prints: french-made-links.jsonl
  - script: scripts.data.labelled written --most {size:2000} --checkpoint accurate --kb sample
    prints: french-written.jsonl
  - stage: french
  - script: scripts.data.labelled written --language fr --most {size:2000} --checkpoint french/model.ckpt --kb sample
    prints: french-written-fr.jsonl
  - stage: french-joint
    configs: [french, french-joint]
  - script: >-
      scripts.data.labelled data/french/winer-train.jsonl --names --most {size:1000}
      --checkpoint french-joint/model.ckpt --kb sample
    prints: french-names.jsonl
  - script: scripts.data.made_links data/french/wikipedia-links-train.jsonl --kb data/french/kb --later-clues {size:12000}
    prints: french-clues.jsonl
  - stage: french-continued
    configs: [french, french-continued]
  - script: >-
      scripts.data.made_links data/french/wikipedia-links-train.jsonl --kb data/french/kb
      --later-clues {size:12000} --seed 1
    prints: french-clues-more.jsonl
  - stage: french-heads
    configs: [french, french-heads]
  - script: >-
      scripts.calibrate french-heads/model.ckpt french.ckpt
      --kb data/french/kb --gold data/french/democrat-dev.jsonl
    writes: french.ckpt
