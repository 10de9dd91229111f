# `make lint` installs the pinned linters into .venv, so the hook and CI use the same versions.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, cython-lint, mypy, import-linter and numpydoc
        entry: make lint
        language: unsupported
        pass_filenames: false
        files: \.(py|pyi|pyx|pxd|ipynb|toml)$
