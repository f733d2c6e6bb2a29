# The specification gives each input its own flags. The case is advisory because it sees them only
# through the native binary, which need not be reproducible.
version: 1
title: One input's last flag does not run into the next input's first
class: advisory
rules: [prog-flags-joined]
modes: [link]
search: [../inputs/modules]
steps:
  - create:
      name: spaced
      inputs:
        - {file: import-fn.spvasm, flags: "-g "}
        - {file: export-fn.spvasm, flags: -ze-opt-disable}
  - create:
      name: tight
      inputs:
        - {file: import-fn.spvasm, flags: -g}
        - {file: export-fn.spvasm, flags: -ze-opt-disable}
    expect: {result: SUCCESS}
    simulator: {log_empty: true}
  - native_binary: {module: tight}
    expect: {same_as: spaced}
