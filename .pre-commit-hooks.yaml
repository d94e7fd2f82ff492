# always_run, because a commit that only deletes a page passes no file names and can still break links.
- id: llmwiki-lint
  name: llmwiki lint
  description: Fail on the wiki errors that a commit brings in. Builds llmwiki with Cargo.
  entry: llmwiki lint --staged
  language: rust
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
- id: llmwiki-lint-system
  name: llmwiki lint
  description: The same, with the llmwiki that is already installed.
  entry: llmwiki lint --staged
  language: system
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
- id: llmwiki-drift
  name: llmwiki drift
  description: Warn of the mentions in docs that a commit makes outdated. Needs no wiki. Builds llmwiki with Cargo.
  entry: llmwiki drift --staged
  language: rust
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
