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
  - Using it:
      - first-experiment.md
      - own-corpus.md
      - report.md
      - results-section.md
      - adaptation.md
      - models.md
      - large-runs.md
  - What it does:
      - methods.md
      - studies.md
      - corpora.md
      - describing-a-corpus.md
      - features.md
      - accuracy.md
      - performance.md
  - Extending it:
      - plugin-tutorial.md
      - plugin-reference.md
      - architecture.md
  - Reference:
      - command-line.md
      - python-api.md
      - api-reference.md
      - file-formats.md
