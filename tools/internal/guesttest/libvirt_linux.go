package guesttest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/digitalocean/go-libvirt"
	"github.com/digitalocean/go-libvirt/socket/dialers"

	"github.com/syl-tools/syl/lib/sys/proc"
)

const nobody = 65534

const domainXML = `<domain type="qemu">
  <name>guest</name>
  <memory unit="MiB">256</memory>
  <os><type arch="x86_64">hvm</type><kernel>%[1]s/kernel</kernel><initrd>%[1]s/initrd</initrd><cmdline>%[2]s</cmdline></os>
  <features><acpi/></features>
  <devices>
    <disk type="file"><driver name="qemu" type="qcow2"/><source file="%[1]s/disk"/><target dev="vda" bus="virtio"/></disk>
    <controller type="usb" model="none"/>
    <memballoon model="none"/>
    <video><model type="vga"/></video>
    <input type="tablet" bus="virtio"/>
    <serial type="pty"><target port="0"/></serial>
    <serial type="file"><source path="%[1]s/record"/><target port="1"/></serial>
    <channel type="unix"><source mode="bind" path="%[1]s/qga"/><target type="virtio" name="org.qemu.guest_agent.0"/></channel>
    <channel type="unix"><source mode="bind" path="%[1]s/own-qga"/><target type="virtio" name="own"/></channel>
  </devices>
</domain>`

// StartLibvirt is like Start, but the guest is a domain of a session daemon that serves nothing else.
func StartLibvirt(programs ...string) (*Guest, error) {
	g, _, err := prepare(programs)
	if err != nil {
		return nil, err
	}
	if err = g.startDaemon(); err == nil {
		err = g.startDomain()
	}
	if err == nil {
		_, err = g.Run("true")
	}
	return g.unless(err), err
}

func (g *Guest) startDaemon() error {
	// These settings spare it a log daemon, and a limit that only root may raise.
	err := errors.Join(os.MkdirAll(g.Dir+"/config/libvirt", 0o700), os.Mkdir(g.Dir+"/run", 0o700),
		os.WriteFile(g.Dir+"/config/libvirt/qemu.conf", []byte("stdio_handler = \"file\"\nmax_core = 0\n"), 0o600))
	attributes := &syscall.SysProcAttr{}
	if os.Getuid() == 0 { // as root it would be the system's daemon
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		err = errors.Join(err, filepath.WalkDir(g.Dir, func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, os.Chown(path, nobody, nobody))
		}))
	}
	if err != nil {
		return err
	}
	cmd := exec.Command("/usr/sbin/libvirtd")
	cmd.Dir, cmd.Env = g.Dir, []string{
		"PATH=/usr/bin:/bin", "HOME=" + g.Dir, "XDG_CONFIG_HOME=" + g.Dir + "/config", "XDG_CACHE_HOME=" + g.Dir + "/cache", "XDG_RUNTIME_DIR=" + g.Dir + "/run",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + g.Dir + "/no-bus", "DBUS_SYSTEM_BUS_ADDRESS=unix:path=" + g.Dir + "/no-bus",
	}
	stopDaemon, err := launch(cmd, attributes)
	g.qemu = func() int {
		text, _ := os.ReadFile(g.Dir + "/run/libvirt/qemu/run/guest.pid")
		pid, _ := strconv.Atoi(string(text))
		return pid
	}
	g.stop = func() {
		qemu, running := proc.Inspect(g.qemu())
		if stopDaemon(); running { // libvirt detaches it
			_ = qemu.Kill()
		}
	}
	return err
}

func (g *Guest) startDomain() error {
	socket := g.Dir + "/run/libvirt/libvirt-sock"
	g.URI, g.Domain = "qemu+unix:///session?socket="+socket, "guest"
	conn, err := dialWhenThere(socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	daemon := libvirt.NewWithDialer(dialers.NewAlreadyConnected(conn))
	if err := daemon.ConnectToURI(libvirt.QEMUSession); err != nil {
		return err
	}
	domain, err := daemon.DomainDefineXML(fmt.Sprintf(domainXML, g.Dir, CommandLine))
	if err != nil {
		return err
	}
	return daemon.DomainCreate(domain)
}
