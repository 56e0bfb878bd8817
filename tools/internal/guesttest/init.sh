#!/bin/sh
# The guest's first process.
export PATH=/bin
mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
while read -r module; do insmod "/modules/$module"; done </modules/order

mkdir -p /etc/acpi/PWRF
printf '#!/bin/sh\npoweroff -f\n' >/etc/acpi/PWRF/00000080
chmod +x /etc/acpi/PWRF/00000080
acpid -l /dev/null -p /run/acpid

# Without udev a port has no link, and its name arrives late. Each port gets an agent of its own.
for port in /sys/class/virtio-ports/*; do
	until grep -q . "$port/name" 2>/dev/null; do sleep 0.05; done
	mkdir "/run/${port##*/}"
	qemu-ga -p "/dev/${port##*/}" -t "/run/${port##*/}" &
done

shell_on() {
	while :; do setsid sh -c "exec sh <$1 >$1 2>&1"; done
}
shell_on /dev/tty1 &
echo 'The guest is up.' >/dev/ttyS0
shell_on /dev/ttyS0
