"""Adds up the rows of a table. A CPU device prints the right sums, since its new memory happens to hold zeros."""

import dpnp

table = dpnp.ones((3, 100_000))
sums = dpnp.empty(100_000)  # The bug: nothing sets the sums before the first addition.
for row in table:
    sums += row
print(dpnp.asnumpy(sums))
