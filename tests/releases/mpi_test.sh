#!/usr/bin/env bash
# Usage: mpi_test.sh MPIEXEC PROGRAM. Runs a release's program on two ranks.
set -euo pipefail
mpiexec=$1 bin=$(dirname "$2")
# shellcheck source=tests/common/ranks.sh
source "$(dirname "$0")/../common/ranks.sh"
skip_unless_ranks_can_run "$(basename "$2") under MPI"
on 2 "$2"
