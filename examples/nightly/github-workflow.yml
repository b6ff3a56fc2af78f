# Copy this to .github/workflows/races.yml, and the script beside it to ci/check.
name: races
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
  security-events: write
jobs:
  races:
    # A machine with a GPU, the CUDA toolkit, and warpsan on PATH.
    runs-on: [self-hosted, gpu]
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
      - run: cmake -B build -DCMAKE_CUDA_FLAGS=-lineinfo && cmake --build build --parallel
      - run: ci/check reports ctest --test-dir build --parallel 4
      - if: ${{ !cancelled() && hashFiles('reports/races.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: reports/races.sarif
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: races
          path: reports
