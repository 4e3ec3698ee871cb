#!/bin/sh
# Regenerates results/ by running every built-in experiment.
set -e
cd "$(dirname "$0")/.."
build_directory=$(mktemp -d)
trap 'rm -r "$build_directory"' EXIT
go build -o "$build_directory/" ./cmd/qsim
for file in experiments/*.toml; do
  "$build_directory/qsim" run "$file" --formats csv,svg --quiet
done
# The README shows this figure. Exit status 1 means that the baseline collapses, which is expected.
"$build_directory/qsim" cliff retry-storm --formats csv,svg --quiet >/dev/null || [ $? = 1 ]
