# The tools come from the `dev` extra, so their versions are the ones that CI uses.
repos:
  - repo: local
    hooks:
      - {id: lint, name: ruff check, entry: ruff check --fix, language: system, types: [python]}
      - {id: format, name: ruff format, entry: ruff format, language: system, types: [python]}
      - {id: types, name: mypy, entry: .ci/types, language: system, types: [python], pass_filenames: false}
