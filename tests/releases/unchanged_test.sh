#!/usr/bin/env bash
# Usage: unchanged_test.sh FOLDER
#
# Fails if a file of a release's folder was changed, added or removed since FOLDER.sha256 was written.
set -euo pipefail
cd "$1"
find . -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | diff "$PWD.sha256" - && exit
echo "$1 is a user's code, and is never edited. Undo the change, and make polygpu work with the code as it was."
exit 1
