version: 1
failures:
- id: descriptor/prog-const-leaks
  modes:
  - link
  reason: 'argument 0 after `k_spec_b` ran: expected [0x5a5a0061], got [0x5a5a0070]'
- id: programs/constants-do-not-leak
  modes:
  - build
  - link
  reason: 'argument 0 after `k_spec_b` ran: expected [0x5a5a0061], got [0x5a5a0070]'
