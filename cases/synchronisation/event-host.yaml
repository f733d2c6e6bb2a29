version: 1
title: An event starts unsignalled, and the host signals and resets it alone
class: spec
rules: [event-host]
modes: [build]
steps:
  - pool: {name: pool, events: [one, other]}
  - status: {object: one}
    expect: {result: NOT_READY}
  - signal: {object: one}
  - wait: {object: one}
  - status: {object: other}
    expect: {result: NOT_READY}
  - reset: {object: one}
  - status: {object: one}
    expect: {result: NOT_READY}
