#!/bin/sh
# Reruns every comparison in this folder, in about thirteen minutes. It needs vegeta and k6
# on the PATH and an idle machine, and fails if any real run differs from its simulation.
set -e
cd "$(dirname "$0")"
bin=$(mktemp -d)
trap 'rm -r "$bin"' EXIT
go build -o "$bin/" ../../cmd/qsim
for protocol in http grpc; do
  for name in collapse retry-storm criticality; do
    "$bin/qsim" live "$name.toml" --protocol "$protocol" --out "$name-$protocol"
  done
done
for tool in vegeta k6; do
  "$bin/qsim" live slowdown.toml --load-with "$tool" --out "slowdown-$tool"
done
! grep ',differs$' ./*/comparison.csv
