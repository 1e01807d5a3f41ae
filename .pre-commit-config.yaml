# The linters come from the project's own environment, so that they are the ones CI runs.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, cython-lint and mypy
        entry: make lint
        language: system
        files: \.(py|pyi|pyx|pxd|toml)$
        pass_filenames: false
