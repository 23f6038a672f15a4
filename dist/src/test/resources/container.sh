#!/bin/sh
# Boots systemd in a throwaway view of this host's /usr and /etc, with no network but loopback.
# Run it in a mount namespace of its own. The container sees the directory $1 as /mnt.
set -eu
work=$1/container
mkdir "$work"
mount -t tmpfs -o mode=755 container "$work"
mount -t tmpfs run /run
root=$work/root
for tree in usr etc var/lib/dpkg; do
  mkdir -p "$root/$tree" "$work/upper/$tree" "$work/work/$tree"
  mount -t overlay -o "lowerdir=/$tree,upperdir=$work/upper/$tree,workdir=$work/work/$tree" overlay "$root/$tree"
done
for link in bin sbin lib lib64; do ln -s usr/$link "$root/$link"; done
# None of the host's services start, and the package's scripts may stop and restart their own.
rm -rf "$root"/etc/systemd/system/* "$root/etc/fstab" "$root/usr/sbin/policy-rc.d"
ln -s /dev/null "$root/etc/systemd/system/systemd-logind.service"

# systemd manages the control group that it finds itself in, so it gets a new one.
name=evencast-test-$$
groups=
for mount in /sys/fs/cgroup /sys/fs/cgroup/unified /sys/fs/cgroup/systemd; do
  if [ -f $mount/cgroup.procs ]; then
    mkdir $mount/$name
    groups="$groups $mount/$name"
  fi
done
# shellcheck disable=SC2086 # One word for each group.
trap 'find $groups -depth -type d -delete' EXIT
(
  for group in $groups; do echo 0 >"$group/cgroup.procs"; done
  exec timeout --foreground -k 20 240 systemd-nspawn --quiet --register=no --keep-unit --private-network \
    --machine $name --link-journal=no --console=passive --directory "$root" --bind-ro "$1/shared:/mnt" \
    --boot systemd.unit=basic.target
)
