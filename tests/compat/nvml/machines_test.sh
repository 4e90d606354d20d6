#!/bin/sh
# Usage: machines_test.sh PROGRAM
#
# Holds what the program prints, to both streams, against machines.txt.
set -eu
program=$1
sysfs=$(mktemp -d)
trap 'rm -rf "$sysfs"' EXIT

# add_card PATH NODE: a card, beneath the ports that lead to it.
add_card() {
  mkdir -p "$sysfs/devices/$1" "$sysfs/bus/pci/devices"
  ln -s "$sysfs/devices/$1" "$sysfs/bus/pci/devices/"
  echo "$2" >"$sysfs/devices/$1/numa_node"
}
switch=pci0000:00/0000:00:01.0/0000:01:00.0
add_card $switch/0000:02:00.0/0000:0a:00.0 0
add_card $switch/0000:02:01.0/0000:0b:00.0 0
add_card $switch/0000:02:02.0/0000:03:00.0/0000:04:00.0/0000:0c:00.0 0
add_card pci0000:00/0000:00:02.0/0000:0d:00.0 -1
add_card pci0000:40/0000:40:01.0/0000:0e:00.0 0
add_card pci0000:80/0000:80:01.0/0000:0f:00.0 1
for fact in vendor=0x1002 device=0x74a1 local_cpus=1,00000006 current_link_width=255 max_link_width=16 \
  "current_link_speed=Unknown" "max_link_speed=32.0 GT/s PCIe"; do
  echo "${fact#*=}" >"$sysfs/bus/pci/devices/0000:0a:00.0/${fact%%=*}"
done

{
  for machine in devices=3,peer=pairs,memory=64MiB/128MiB/256MiB devices=2,vendor=amd devices=1,mig=0 driver=missing; do
    echo "== $machine"
    CUDA_VISIBLE_DEVICES=0 POLYGPU_SIM=$machine "$program" 2>"$sysfs/errors" || echo "it failed"
    cat "$sysfs/errors"
  done
  echo "== sysfs"
  "$program" "$sysfs"
} | diff "$(dirname "$0")/machines.txt" -
