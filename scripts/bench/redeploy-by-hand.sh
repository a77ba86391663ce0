#!/bin/sh
# The baseline. It pulls before it stops anything, and a failed pull ends it.
set -eu
docker pull --quiet "$IMAGE"
docker stop app
docker rm app
docker run --detach --name app --network host --restart always "$IMAGE"
