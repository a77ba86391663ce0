#!/bin/bash
# Process 1 of a VM, until it hands over to systemd: lays out the files as Container-Optimized OS does.
# It runs in the VM's own namespaces, and takes its settings from the environment (see machine.ts).
set -euo pipefail
: "${MACHINE:?}" "${IMAGE:?}" "${LAYERS:?}" "${BOOT_DEVICE:?}" "${CGROUPS:?}" "${NAME:?}"

# /proc is still the hypervisor's, so this is the id by which it knows us. It answers once the network is plugged in.
read -r pid _ </proc/self/stat
echo "$pid"
read -r _

bind() {
  mount --bind "$1" "$2"
  mount -o "remount,bind,$3" "$2"
}

scratch=$MACHINE/scratch
mount -t tmpfs scratch "$scratch"
mkdir "$scratch"/{upper,work,root,empty}
mount -t overlay -o "lowerdir=$IMAGE,upperdir=$scratch/upper,workdir=$scratch/work" root "$scratch/root"
cd "$scratch/root"

while read -r layer; do
  tar -cC "$layer" --exclude=__pycache__ --mode=go-w,a+rX . | tar -x --keep-directory-symlink --no-same-owner
done <<<"$LAYERS"
chmod u+s usr/bin/sudo
chmod 440 etc/sudoers
mkdir -p dev proc sys run tmp home root mnt/{disks,stateful_partition}
bind etc etc rw

# The boot disk.
state=mnt/stateful_partition
mount -t ext4 -o noinit_itable,nodev "$BOOT_DEVICE" $state
mkdir -p $state/home/user $state/var/{log/journal,lib/{cloud,containerd,docker,google,toolbox}}
install -d -m 1777 $state/var/tmp
chown 1000:1000 $state/home/user
ln -sfn /run $state/var/run
bind $state/home home nosuid,nodev,noexec
bind $state/var var nosuid,nodev,noexec
for name in containerd docker google toolbox; do bind "var/lib/$name" "var/lib/$name" exec,suid,dev; done
mount -o remount,bind,nosuid,nodev,noexec $state

mount -t tmpfs -o mode=755,nosuid,nodev,noexec tmpfs run
mount -t tmpfs -o mode=1777,nosuid,nodev,noexec tmpfs tmp
mount -t tmpfs -o mode=755,size=256k,nosuid,nodev,noexec tmpfs mnt/disks
mount -t tmpfs -o mode=755,size=2m tmpfs var/lib/cloud

# The hypervisor adds and removes disks in this /dev, and in /sys/block below.
mount --bind "$MACHINE/dev" dev
mkdir -p dev/{pts,shm,mqueue}
for device in null zero full random urandom tty; do [[ -e dev/$device ]] || cp -a "/dev/$device" dev/; done
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts dev/pts
mount -t tmpfs -o mode=1777,nosuid,nodev tmpfs dev/shm
rm -f dev/nvidia*
ln -sf pts/ptmx dev/ptmx
ln -sf null dev/console

# The kernel is shared, so the VM may change only what is its own: its network and its control groups.
mount -t proc proc proc
echo "$NAME" >proc/sys/kernel/hostname
cat proc/sys/kernel/random/uuid >"$scratch/boot_id"
bind proc/sys proc/sys ro
bind proc/sys/net proc/sys/net rw
bind "$scratch/boot_id" proc/sys/kernel/random/boot_id ro
bind etc/sandbox/kernel proc/sys/kernel/version ro
[[ ! -e proc/sysrq-trigger ]] || bind proc/sysrq-trigger proc/sysrq-trigger ro
mount -t sysfs -o ro sysfs sys
bind "$MACHINE/block" sys/block ro
# With this hidden, lsblk reads the disks itself and does not ask udev, which is not here.
bind "$scratch/empty" sys/class/block ro

mount -t tmpfs -o mode=755 tmpfs sys/fs/cgroup
while read -r mount_point directory; do
  mkdir -p ".$mount_point"
  mount --bind "$directory" ".$mount_point"
done <<<"$CGROUPS"
# systemd would mount each controller listed here, and so take it away from the machine.
if [[ -e proc/cgroups ]]; then
  head -n 1 proc/cgroups >"$scratch/cgroups"
  bind "$scratch/cgroups" proc/cgroups ro
fi

pivot_root . .
hash -r
umount --lazy --no-mtab .
cd /
mount -o remount,bind,ro /
mount --make-rshared /

ip -batch /etc/sandbox/network
exec env -i container=sandbox /usr/lib/systemd/systemd --unit=multi-user.target --log-target=journal </dev/null &>/dev/null
