# clang-format and clang-tidy come from the system: see scripts/lint.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mypy
  - numpy=2
  - python=3.12
  - ruff
  - shellcheck
