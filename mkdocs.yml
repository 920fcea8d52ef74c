site_name: toda
site_description: Dialogue acts, signals, outcomes and states for task-oriented conversations
site_dir: build/site
use_directory_urls: false  # so that the pages open from a folder, without a server

theme:
  name: material
  font: false  # the reader's own, so that no page asks another host for anything
  icon:
    logo: material/forum-outline
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight, toc.follow]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to light}

nav:
  - Home: index.md
  - Understand your conversations:
      - logs.md
      - sources.md
      - labels.md
      - review.md
      - report.md
      - compare.md
      - masking.md
      - languages.md
      - tracking.md
      - slots.md
  - Use it from a program:
      - python.md
      - check.md
      - serve.md
      - speed.md
  - Train your own:
      - own-labels.md
      - training.md
      - little-data.md
      - own-trainer.md
      - publishing.md
  - Research:
      - dataset.md
      - models.md
      - The bundled model's card: repository/model_cards/toda-default.md
      - The fast model's card: repository/model_cards/toda-fast.md
      - The multilingual model's card: repository/model_cards/toda-multilingual.md
      - papers.md
      - results.md
  - API reference:
      - reference/annotating.md
      - reference/training.md
      - reference/models.md
      - reference/formats.md
  - Work on toda:
      - architecture.md
      - repository/CONTRIBUTING.md

not_in_nav: /repository/
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks: [scripts/site_links.py]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_section_style: list
            docstring_options: {warn_missing_types: false, returns_multiple_items: false, returns_named_value: false}
            filters: ["!^_"]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
