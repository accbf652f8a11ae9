#!/bin/sh
# A proposer.command that offers prepared patches: the nth file of patches/, beside the config, is a cycle's nth patch.
set -eu
cat >/dev/null
for file in "$RATCHET_PROJECT_DIR/patches/$RATCHET_PATCH_NUMBER"-*.diff; do
  # With no such file, or with the patch already in, it declines.
  [ -f "$file" ] && git apply "$file" 2>/dev/null || exit 0
  sed -n 's/^Subject: //p' "$file"
done
