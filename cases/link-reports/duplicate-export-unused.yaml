version: 1
title: A name exported twice fails the link, though nothing imports it
class: advisory
rules: [link-duplicate-fn]
search: [../inputs/link-reports/duplicate-export-unused]
steps:
  - create: {name: forward, inputs: [a.spvasm, b.spvasm]}
    expect: {result: error, log: pick_limit}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`pick_limit`", "input 0", "input 1"]}
  - create: {name: reversed, inputs: [b.spvasm, a.spvasm]}
    expect: {result: error, log: pick_limit}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`pick_limit`", "input 0", "input 1"]}
