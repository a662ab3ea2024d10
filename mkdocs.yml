site_name: xcorpus
theme:
  name: readthedocs
  highlightjs: false
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Start: index.md
  - Judge a recording:
      - recordings.md
      - interviews.md
      - voices.md
      - teaching.md
      - models.md
      - live.md
      - export.md
  - Run a study:
      - first-experiment.md
      - catalogue.md
      - corpora.md
      - own-corpus.md
      - describing-a-corpus.md
      - report.md
      - results-section.md
      - new-method.md
      - encoders.md
      - adaptation.md
      - studies.md
      - large-runs.md
  - Write a plugin:
      - plugin-tutorial.md
      - plugin-formats.md
      - plugin-segmenters.md
      - plugin-reference.md
      - architecture.md
  - How it works:
      - methods.md
      - features.md
      - accuracy.md
      - performance.md
  - Reference:
      - command-line.md
      - python-api.md
      - api-reference.md
      - file-formats.md
