# The default model, from all-MiniLM-L6-v2. Its teacher is the accurate model, so that recipe runs first.
after: accurate
steps:
  - script: >-
      scripts.data.teach data/wikipedia-links/train-1.jsonl.gz data/wikipedia-links/train-2.jsonl.gz
      --words {size:2010000} --shortest 600 --checkpoint accurate.ckpt --kb data/kb
    prints: taught-articles.jsonl
  - script: >-
      scripts.data.teach data/wikipedia-links/news-train.jsonl.gz
      --words {size:70000} --shortest 120 --checkpoint accurate.ckpt --kb data/kb
    prints: taught-news.jsonl
  - script: >-
      scripts.data.teach data/conel/train.jsonl.gz --shortest 0 --checkpoint accurate.ckpt --kb data/kb
      --speakers Maya Tom Ingrid Rahul Chloe Omar Wei Lucia Ben Agent Customer
    prints: taught-chats.jsonl
  - script: scripts.data.hard_pronouns taught-articles.jsonl taught-news.jsonl taught-chats.jsonl
    prints: hard-pronouns.jsonl
  - script: scripts.data.made_text data/gap/gap-development.tsv --documents {size:15000} --seed 2
    prints: made-text-student.jsonl
  - stage: student
  - stage: linker
  - stage: chain-linker
  - stage: long-texts
  - script: >-
      scripts.fit_decoder long-texts/model.ckpt decoder.ckpt --kb data/kb --epochs {size:8}
      --gold retold.jsonl 0.7 --gold written.jsonl 0.6 --gold gum:train-open 0.6 --gold data/litbank/train.jsonl.gz 0.3
    writes: decoder.ckpt
  - stage: joint
    configs: [long-texts, joint]
  - script: scripts.calibrate joint/model.ckpt default.ckpt --kb data/kb --gold gum:dev-open data/litbank/dev.jsonl.gz
    writes: default.ckpt
