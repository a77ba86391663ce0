#!/bin/bash
# As with Google's script runner, a script that fails is logged and does not fail the unit.
script=/var/lib/google/startup-script
if sh /usr/libexec/sandbox/get-attribute.sh startup-script $script; then
  chmod 700 $script
  $script
  echo "startup-script exit status $?"
fi
