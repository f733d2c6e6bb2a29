version: 1
title: A link-once definition serves a dynamic link if the extension is listed
class: advisory
rules: [dyn-odr]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - create: {name: foo, inputs: [{file: odr-fn.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, foo]}
    expect: {result: [SUCCESS, MODULE_LINK_FAILURE]}
  - dynamic_link: {modules: [app, foo]}
    requires: {extensions: [ZE_extension_linkonce_odr]}
    expect: {result: SUCCESS}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0020]}]}
    requires: {execution: true, extensions: [ZE_extension_linkonce_odr]}
  - create: {name: second, inputs: [import-fn.spvasm]}
  - create:
      name: with-kernel
      inputs: [{file: odr-fn-kernel-a.spvasm, flags: -library-compilation}]
  - dynamic_link: {modules: [second, with-kernel]}
    requires: {extensions: [ZE_extension_linkonce_odr]}
    expect: {result: SUCCESS}
  - launch: {module: second, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0022]}]}
    requires: {execution: true, extensions: [ZE_extension_linkonce_odr]}
