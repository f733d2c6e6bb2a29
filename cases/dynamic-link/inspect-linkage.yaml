version: 1
title: Linkage inspection lists a module's imports and exports
class: advisory
rules: [inspect-linkage]
requires: {extensions: [ZE_extension_linkage_inspection]}
search: [../inputs/modules]
steps:
  - create:
      name: library
      inputs: [{file: export-fn-needs-bar.spvasm, flags: -library-compilation}]
  - inspect_linkage: {module: library, flags: 0}
    expect: {result: SUCCESS}
    simulator: {log_empty: true}
  - inspect_linkage: {module: library, flags: 2}
    expect: {log: bar}
    simulator: {log: Unresolved Imported Symbol <bar>, log_lacks: foo}
  - inspect_linkage: {module: library, flags: 4}
    expect: {log: foo}
    simulator: {log: Exported Symbol <foo>, log_lacks: bar}
  - inspect_linkage: {module: library, flags: 7}
    expect: {log: [foo, bar]}
  - inspect_linkage: {module: library, flags: 8}
    expect: {result: [SUCCESS, error]}
    simulator: {result: INVALID_ENUMERATION}
