#!/bin/sh
# Executes the notebooks with the qsim of this checkout. Requires nbconvert, ipykernel, pandas and matplotlib.
# With no arguments, it overwrites each notebook with its new output. Otherwise it passes the arguments to nbconvert.
set -e
cd "$(dirname "$0")"
bin_directory=$(mktemp -d)
trap 'rm -rf "$bin_directory"' EXIT
go build -o "$bin_directory/qsim" ../cmd/qsim
[ $# -gt 0 ] || set -- --inplace
PATH="$bin_directory:$PATH" PYTHONDONTWRITEBYTECODE=1 \
  jupyter nbconvert --to notebook --execute --ExecutePreprocessor.record_timing=False "$@" ./*.ipynb
