#!/bin/sh
# Succeeds once one VM runs the declared revision, and fails with the reason otherwise.
# Its inputs are the CONTAINER_VM_* variables that the files below read.

. ./setup.sh
. ./api.sh
. ./instance.sh
. ./vm-agent.sh
. ./vm-konlet.sh

case $runtime in
  agent) wait_for_agent ;;
  konlet) restart_konlet ;;
esac
