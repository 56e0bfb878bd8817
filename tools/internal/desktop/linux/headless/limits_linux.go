package headless

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/syl-tools/syl/lib/sys/lock"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	defaultMaxDesktops = 8
	defaultMinFreeMB   = 512
)

// account returns who the desktop runs as. Sway refuses to run as root.
func account() (string, *syscall.Credential, error) {
	if os.Geteuid() != 0 {
		if me, err := user.Current(); err == nil {
			return me.Username, nil, nil
		}
		return strconv.Itoa(os.Geteuid()), nil, nil
	}
	name := cmp.Or(tool.Setting("SYL_USER"), "nobody")
	found, err := user.Lookup(name)
	if err != nil || found.Uid == "0" {
		return "", nil, wire.Errorf(wire.CodeInvalid, "SYL_USER is %.40q, which is not an unprivileged user of this machine", name)
	}
	uid, _ := strconv.ParseUint(found.Uid, 10, 32)
	gid, _ := strconv.ParseUint(found.Gid, 10, 32)
	return name, &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
}

func number(setting string, fallback int) (int, error) {
	text := strings.TrimSpace(tool.Setting(setting))
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, wire.Errorf(wire.CodeInvalid, "%s is %.40q, not a whole number", setting, text)
	}
	return n, nil
}

// admit takes one of the places for a desktop. A place is a locked file, so that two starts cannot both
// take the last, and a dead keeper frees its own.
func admit() (*os.File, error) {
	places, placesErr := number("SYL_MAX_DESKTOPS", defaultMaxDesktops)
	floor, floorErr := number("SYL_MIN_FREE_MB", defaultMinFreeMB)
	if err := cmp.Or(placesErr, floorErr); err != nil {
		return nil, err
	}
	if free, known := freeMB(); known && free < floor {
		return nil, wire.Errorf(wire.CodeUnavailable, "%d MB of memory are free, and a desktop needs %d", free, floor).
			WithHint("stop a desktop, or lower SYL_MIN_FREE_MB")
	}
	for i := range places {
		f, err := os.OpenFile(filepath.Join(os.Getenv("SYL_RUNTIME_DIR"), fmt.Sprint("desktop.", i)), os.O_RDONLY|os.O_CREATE, 0o600)
		if err != nil {
			return nil, err
		}
		if taken, _ := lock.TryFile(f); taken {
			return f, nil
		}
		_ = f.Close()
	}
	return nil, wire.Errorf(wire.CodeBusy, "%d desktops are running, which is the most allowed", places).
		WithHint("stop one, or raise SYL_MAX_DESKTOPS")
}

func freeMB() (int, bool) {
	info, _ := os.ReadFile("/proc/meminfo")
	_, rest, _ := strings.Cut(string(info), "MemAvailable:")
	var kB int
	_, err := fmt.Sscan(rest, &kB)
	return kB >> 10, err == nil
}
