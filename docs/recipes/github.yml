# Save as .github/workflows/gpu-tests.yml, with the place of zesim's repository for OWNER.
name: GPU tests
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pip install dpnp pytest
      - uses: OWNER/zesim@main
        with:
          run: python -m pytest
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: zesim-report/findings.sarif
