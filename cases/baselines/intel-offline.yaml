version: 1
failures:
- id: archives/dpcpp-kernel-left-out
  modes:
  - build
  - link
  reason: The compiler calls exit(1) on DPC++'s NonSemantic.AuxData instructions.
- id: archives/dpcpp-partial-link
  modes:
  - build
  - link
  reason: The compiler calls exit(1) on DPC++'s NonSemantic.AuxData instructions.
- id: archives/dpcpp-reversed
  modes:
  - build
  - link
  reason: The compiler calls exit(1) on DPC++'s NonSemantic.AuxData instructions.
- id: descriptor/prog-bad-member
  modes:
  - link
  reason: A null, empty or malformed input makes the compiler call exit(1).
- id: descriptor/prog-const-leaks
  modes:
  - link
  reason: One map of specialization constants serves all inputs.
- id: descriptor/prog-const-same-id
  modes:
  - link
  reason: One map of specialization constants serves all inputs.
- id: descriptor/prog-count-0
  modes:
  - link
  reason: It reads the first input of an empty list, and crashes.
- id: descriptor/prog-flags-joined
  modes:
  - link
  reason: The inputs' flags are joined without a space, so -ze-opt-disable is lost.
- id: descriptor/prog-null-arrays
  modes:
  - link
  reason: It reads through the null array, and crashes.
- id: dynamic-link/dyn-ambiguous
  modes:
  - build
  - link
  reason: The first exporter in the list wins, and the link succeeds.
- id: dynamic-link/dyn-empty-list
  modes:
  - build
  - link
  reason: It reads the first module of an empty list, and crashes.
- id: dynamic-link/dyn-failure-transitive
  modes:
  - build
  - link
  reason: A kernel can be created although a function that it calls is unresolved.
- id: dynamic-link/dyn-mismatch
  modes:
  - build
  - link
  reason: Symbols are bound by name alone, whatever their type.
- id: dynamic-link/dyn-needs-flag
  modes:
  - build
  - link
  reason: Functions are exported only with -library-compilation.
- id: dynamic-link/dyn-var-needs-flag
  modes:
  - build
  - link
  reason: Variables are exported only with -ze-take-global-address.
- id: execution/linked-barrier
  modes:
  - build
  - link
  reason: An exported function that reads LocalInvocationId crashes zeModuleCreate under -library-compilation.
- id: lifetime/destroy-null
  modes:
  - build
  reason: It reads through the null handle, and crashes.
- id: link-reports/duplicate-export-unused
  modes:
  - build
  - link
  reason: A duplicate symbol fails the link with an empty log.
- id: lookup/fnptr-stale-output
  modes:
  - build
  - link
  reason: An unknown function is found if the output is not null on entry.
- id: lookup/global-unknown
  modes:
  - build
  - link
  reason: It answers INVALID_ARGUMENT, not INVALID_GLOBAL_NAME.
- id: lookup/kernel-debug-name
  modes:
  - build
  - link
  reason: A kernel is named after its OpName, not its entry point.
- id: lookup/kernel-null-name
  modes:
  - build
  - link
  reason: It reads through the null name, and crashes.
- id: lookup/names-null-array
  modes:
  - build
  - link
  reason: It writes through the null array, and crashes.
- id: lookup/names-pseudo-kernel
  modes:
  - build
  - link
  reason: It lists Intel_Symbol_Table_Void_Program as a kernel.
- id: modules/const-null-value
  modes:
  - build
  - link
  reason: A null value is accepted, and the default is lost.
- id: modules/create-big-endian
  modes:
  - build
  - link
  reason: Malformed SPIR-V makes the compiler call exit(1).
- id: modules/create-broken-body
  modes:
  - build
  - link
  reason: Malformed SPIR-V makes the compiler call exit(1).
- id: modules/create-garbage
  modes:
  - build
  - link
  reason: Malformed SPIR-V makes the compiler call exit(1).
- id: modules/create-null-input
  modes:
  - build
  - link
  reason: A null or empty input makes the compiler call exit(1).
- id: modules/create-truncated-accepted
  modes:
  - build
  - link
  reason: A module cut off before its kernel is created, with no kernels.
- id: modules/create-unknown-pnext
  modes:
  - build
  - link
  reason: An unknown chained structure is INVALID_ARGUMENT.
- id: modules/create-version-unknown
  modes:
  - build
  - link
  reason: SPIR-V 1.5 and later make the compiler call exit(1).
- id: native/native-short-buffer
  modes:
  - build
  - link
  reason: It writes the whole binary, past the stated size.
- id: programs/constants-do-not-leak
  modes:
  - build
  - link
  reason: One map of specialization constants serves all inputs.
- id: programs/constants-per-input
  modes:
  - build
  - link
  reason: One map of specialization constants serves all inputs.
- id: programs/duplicate-function
  modes:
  - build
  - link
  reason: A duplicate symbol fails the link with an empty log.
- id: programs/mismatch-kind
  modes:
  - build
  - link
  reason: Symbols are bound by name alone, whatever their type.
- id: programs/mismatch-signature
  modes:
  - build
  - link
  reason: Symbols are bound by name alone, whatever their type.
- id: static-link/link-debug-name-clash
  modes:
  - build
  - link
  reason: A debug name on an earlier private function hides the export of that name.
- id: static-link/link-duplicate-fn
  modes:
  - build
  - link
  reason: A duplicate symbol fails the link with an empty log.
- id: static-link/link-duplicate-kernel
  modes:
  - build
  - link
  reason: A duplicate symbol fails the link with an empty log.
- id: static-link/link-duplicate-var
  modes:
  - build
  - link
  reason: A duplicate symbol fails the link with an empty log.
- id: static-link/link-mismatch-kind
  modes:
  - build
  - link
  reason: Symbols are bound by name alone, whatever their type.
- id: static-link/link-mismatch-signature
  modes:
  - build
  - link
  reason: Symbols are bound by name alone, whatever their type.
- id: static-link/link-mismatch-var-smaller
  modes:
  - build
  - link
  reason: Symbols are bound by name alone, whatever their type.
- id: syclbin/constants
  modes:
  - build
  - link
  reason: One map of specialization constants serves all inputs.
