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
      - deploying.md
  - Run a study:
      - first-experiment.md
      - corpora.md
      - own-corpus.md
      - report.md
      - results-section.md
      - new-method.md
      - encoders.md
      - studies.md
      - large-runs.md
  - Write a plugin:
      - plugin-tutorial.md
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
