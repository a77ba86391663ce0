#!/bin/sh
# Succeeds once one VM runs the declared revision, and fails with the reason otherwise.
# Its inputs are the CONTAINER_VM_* variables that setup.sh, api.sh and instance.sh read.

. ./setup.sh
. ./api.sh
. ./instance.sh
. ./vm-agent.sh

wait_for_agent
