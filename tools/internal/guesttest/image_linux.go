// Package guesttest gives tests a real Linux guest under QEMU, directly or through a private libvirt.
//
// The guest is Debian's kernel, busybox and qemu-ga. It has shells on its screen and its serial port, a
// tablet, a disk, evdev and uinput. Its packages are downloaded and unpacked once, into the user's cache
// folder; nothing is installed on the host.
package guesttest

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for init.sh
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/sys/unix"
)

// CommandLine is what the guest's kernel is started with.
const CommandLine = "console=ttyS0 quiet panic=-1 cryptomgr.notests no_timer_check"

// LoadUSB is the command that gives the guest its USB drivers, for a test that plugs in such devices.
const LoadUSB = "for module in $(cat /modules/usb); do insmod /modules/$module; done"

// modules are lists in /modules, to be loaded in order: the first at boot.
var modules = []struct{ list, names string }{
	{"order", "virtio_pci virtio_console virtio_blk virtio_input evdev uinput button bochs"},
	{"usb", "xhci_pci usbhid hid_generic"},
}

//go:embed init.sh
var initScript []byte

// Image is a kernel and its initial file system.
type Image struct{ Kernel, Initrd string }

// Build writes an image into dir. Each of programs, which must be linked statically, is in the guest's /bin.
func Build(dir string, programs ...string) (Image, error) {
	base, err := cachedBase()
	if err != nil {
		return Image{}, fmt.Errorf("building the test guest: %w", err)
	}
	kernel, kernelErr := os.ReadFile(base + "/kernel")
	initrd, initrdErr := os.ReadFile(base + "/initrd")
	var extra archive
	extra.add("init", unix.S_IFREG|0o755, initScript)
	for _, program := range programs {
		err = errors.Join(err, extra.copy("bin/"+filepath.Base(program), program))
	}
	if err := errors.Join(err, kernelErr, initrdErr); err != nil {
		return Image{}, err
	}
	// The kernel unpacks one archive after another.
	image := Image{dir + "/kernel", dir + "/initrd"}
	return image, errors.Join(os.WriteFile(image.Kernel, kernel, 0o644), os.WriteFile(image.Initrd, append(initrd, extra.close()...), 0o644))
}

// cachedBase returns the folder of the part that comes from packages, and makes it if it is not there.
func cachedBase() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache += "/syl-dev"
	base := fmt.Sprintf("%s/guest-%.6x", cache, sha256.Sum256(fmt.Append(nil, modules)))
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Create(cache + "/guest.lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil {
		return "", err
	}
	if _, err := os.Stat(base); err == nil {
		return base, nil
	}
	work := cache + "/guest.work"
	defer os.RemoveAll(work)
	if err := errors.Join(os.RemoveAll(work), os.MkdirAll(work+"/lists/partial", 0o755), os.Mkdir(work+"/out", 0o755)); err != nil {
		return "", err
	}
	if err := unpack(work); err != nil {
		return "", err
	}
	if err := assemble(work+"/root", work+"/out"); err != nil {
		return "", err
	}
	return base, os.Rename(work+"/out", base)
}

func output(dir, program string, args ...string) ([]byte, error) {
	var complaint bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &complaint, append(os.Environ(), "LC_ALL=C")
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %q: %w: %s", program, args, err, &complaint)
	}
	return out, nil
}

// unpack puts the packages' files under work/root. It fetches package lists of its own, as the system's
// may be missing or name a kernel that is gone, and only root could renew them.
func unpack(work string) error {
	apt := func(program string, args ...string) ([]byte, error) {
		return output(work, program, append([]string{"-o", "Dir::State::lists=" + work + "/lists", "-o", "Dir::Cache=" + work, "-o", "Acquire::Languages=none"}, args...)...)
	}
	if _, err := apt("apt-get", "update"); err != nil {
		return err
	}
	depends, err := apt("apt-cache", "depends", "linux-image-amd64")
	kernel := regexp.MustCompile(`Depends: (linux-image-\S+)`).FindSubmatch(depends)
	if kernel == nil {
		return errors.Join(err, errors.New("apt knows no linux-image-amd64: the guest is made of Debian's amd64 packages"))
	}
	if _, err := apt("apt-get", "download", string(kernel[1]), "busybox-static", "qemu-guest-agent"); err != nil {
		return err
	}
	packages, _ := filepath.Glob(work + "/*.deb")
	for _, file := range packages {
		if _, err := output(work, "dpkg-deb", "--extract", file, "root"); err != nil {
			return err
		}
	}
	return nil
}

// unpacked is the packages' files by name, with "_" for "-" as in the names of modules.
type unpacked map[string]string

func assemble(root, out string) error {
	files := unpacked{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(path[len(root):], "/share/") {
			name := strings.ReplaceAll(entry.Name(), "-", "_")
			if strings.HasPrefix(name, "vmlinuz") {
				name = "vmlinuz"
			}
			files[name] = path
		}
		return err
	})
	var a archive
	for _, dir := range []string{"dev", "proc", "sys", "tmp", "run", "etc"} {
		a.add(dir, unix.S_IFDIR|0o755, nil)
	}
	if err := errors.Join(err, files.addPrograms(&a), files.addModules(&a)); err != nil {
		return err
	}
	return errors.Join(os.Rename(files["vmlinuz"], out+"/kernel"), os.WriteFile(out+"/initrd", a.close(), 0o644))
}

func (u unpacked) addPrograms(a *archive) error {
	applets, listErr := output("", u["busybox"], "--list")
	for applet := range strings.FieldsSeq(string(applets)) {
		if applet != "busybox" {
			a.add("bin/"+applet, unix.S_IFLNK|0o777, []byte("busybox"))
		}
	}
	// The agent needs no library that QEMU itself does not, so the host has them all.
	libraries, err := output("", "ldd", u["qemu_ga"])
	for _, path := range regexp.MustCompile(`\s/\S+`).FindAllString(string(libraries), -1) {
		err = errors.Join(err, a.copy(path[2:], path[1:]))
	}
	return errors.Join(err, listErr, a.copy("bin/busybox", u["busybox"]), a.copy("bin/qemu-ga", u["qemu_ga"]))
}

func (u unpacked) addModules(a *archive) error {
	var order []byte
	var add func(name string) error
	needs := regexp.MustCompile(`\x00depends=([\w,-]*)\x00`)
	add = func(name string) error {
		file := strings.ReplaceAll(name, "-", "_") + ".ko"
		if a.has["modules/"+file] || u[file]+u[file+".xz"] == "" { // or it is built in
			return nil
		}
		code, err := os.ReadFile(u[file])
		if u[file] == "" {
			code, err = output("", u["busybox"], "xzcat", u[file+".xz"])
		}
		if m := needs.FindSubmatch(code); m != nil {
			for needed := range strings.SplitSeq(string(m[1]), ",") {
				err = errors.Join(err, add(needed))
			}
		}
		a.add("modules/"+file, unix.S_IFREG|0o644, code)
		order = append(order, file+"\n"...)
		return err
	}
	for _, group := range modules {
		order = nil
		for name := range strings.FieldsSeq(group.names) {
			if err := add(name); err != nil {
				return err
			}
		}
		a.add("modules/"+group.list, unix.S_IFREG|0o644, order)
	}
	return nil
}
