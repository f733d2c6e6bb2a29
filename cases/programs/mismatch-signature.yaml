version: 1
title: A definition with other parameters or another result fails the link
class: advisory
rules: [link-mismatch-signature]
search: [../inputs/modules]
steps:
  - program: {name: count, inputs: [import-fn.spvasm, export-fn-two-args.spvasm]}
    expect: {result: MODULE_BUILD_FAILURE, log: foo}
  - program: {name: types, inputs: [export-fn-float.spvasm, import-fn.spvasm]}
    expect: {result: MODULE_BUILD_FAILURE, log: foo}
