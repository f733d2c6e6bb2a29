version: 1
title: Some inputs may have flags while others have none
class: advisory
rules: [prog-flags-null-entry]
modes: [link]
search: [../inputs/modules]
steps:
  - create:
      name: first
      inputs: [{file: import-fn.spvasm, flags: -library-compilation}, export-fn.spvasm]
    expect: {imports: false}
  - launch: {module: first, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
  - create:
      name: second
      inputs: [import-fn.spvasm, {file: export-fn.spvasm, flags: -library-compilation}]
    expect: {imports: false}
  - launch: {module: second, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
  # On the simulator, a flag on any input acts on the whole program.
  - create:
      name: library
      inputs: [export-fn-needs-bar.spvasm, {file: kernel-a.spvasm, flags: -library-compilation}]
    expect: {result: SUCCESS}
    simulator: {imports: true}
