"""Where the agent keeps things on the VM."""

from pathlib import Path

from .model import Disk

RUN = Path("/run/container-vm")
STORE = Path("/var/lib/container-vm")
# These are konlet's, so that a VM keeps its data when it moves over.
MOUNT_POINTS = "/mnt/disks"
DISKS = f"{MOUNT_POINTS}/gce-containers-mounts/gce-persistent-disks"
MEMORY = f"{MOUNT_POINTS}/gce-containers-mounts/tmpfss"
# It holds the named volumes.
VOLUMES_DISK = Disk(f"{DISKS}/volumes", "volumes")
