// Package sandbox runs a command under bubblewrap, with a writable workspace, a read-only system, and
// no view of the home folder, syl's folders, the session's sockets or other processes.
//
// The view is a list of what is shown rather than of what is hidden, since a read-only mount does not
// stop a connection to a socket on it.
package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/internal/config"
	"github.com/syl-tools/syl/lib/wire"
)

var (
	system = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store", "/run/current-system", "/var/lib/dpkg"}
	// resolvers are where /etc/resolv.conf may lead.
	resolvers = []string{"/run/systemd/resolve/stub-resolv.conf", "/run/systemd/resolve/resolv.conf", "/run/resolvconf/resolv.conf", "/run/NetworkManager/resolv.conf"}
	// rootsOwn are read by root as their owner, for which it needs none of the capabilities that it loses.
	rootsOwn = []string{"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private", "/etc/credstore"}
	// outside are the starts of the names of variables that lead out of the sandbox.
	outside = []string{"SYL_", "XDG_", "DBUS_", "SSH_", "OTEL_", "TMUX", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "SWAYSOCK", "TMPDIR"}
)

// Box is one sandbox's view of the machine.
type Box struct {
	workspace string
	network   bool
	shown     []string
	hidden    []string
	// home is where an empty folder stands in for realHome.
	home, realHome string
	// programs is the folder of syl's own, if that is in the workspace.
	programs string
}

// Need is how much a command needs a sandbox.
type Need int

// A command that prefers a sandbox may run outside where there can be none, if a person agrees.
const (
	Unwanted Need = iota
	Preferred
	Required
)

// Needed is the need of a command that states none: by SYL_SANDBOX, or else by whether it is syl-agent's.
func Needed(agent bool) (Need, error) {
	switch value := strings.ToLower(strings.TrimSpace(config.Get("SYL_SANDBOX"))); {
	case value == "" && agent:
		return Preferred, nil
	case value == "" || value == "0" || value == "off":
		return Unwanted, nil
	case value == "1" || value == "on":
		return Required, nil
	default:
		return Required, wire.Errorf(wire.CodeInvalid, "SYL_SANDBOX is %q, not on or off", value)
	}
}

// New describes a sandbox, or says why that workspace cannot have one. SYL_SANDBOX_NETWORK=1 also gives
// it the network, and SYL_SANDBOX_READ more folders to read.
func New(workspace string, network bool) (*Box, error) {
	home, _ := os.UserHomeDir()
	b := &Box{
		workspace: resolved(workspace), network: network || config.Get("SYL_SANDBOX_NETWORK") == "1", home: cmp.Or(home, "/home/sandbox"),
		shown: slices.Clone(system), hidden: []string{resolved(config.Dir()), resolved(config.StateDir()), resolved(config.RuntimeDir())},
	}
	if info, err := os.Stat(b.workspace); err != nil || !info.IsDir() {
		return nil, wire.Errorf(wire.CodeNotFound, "there is no folder %s to be the workspace", workspace)
	}
	if b.realHome = resolved(b.home); within(b.realHome, b.workspace) {
		return nil, unfit("the workspace %s holds the home folder", b.workspace)
	}
	// Covering these would not do: the command could move a folder above one, and make its own in its place.
	for _, own := range b.hidden {
		if within(own, b.workspace) || within(b.workspace, own) {
			return nil, unfit("the workspace %s overlaps syl's own folder %s", b.workspace, own)
		}
	}
	if self, err := os.Executable(); err == nil && within(self, b.workspace) {
		if b.programs = filepath.Dir(self); b.programs == b.workspace {
			return nil, unfit("the workspace %s is the folder of syl's programs", b.workspace)
		}
	}
	for _, dir := range filepath.SplitList(config.Get("SYL_SANDBOX_READ")) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(dir), "~/"); ok {
			dir = filepath.Join(b.home, rest)
		}
		if dir = filepath.Clean(strings.TrimSpace(dir)); !filepath.IsAbs(dir) || within(resolved(dir), b.workspace) || within(dir, b.workspace) {
			return nil, wire.Errorf(wire.CodeInvalid, "SYL_SANDBOX_READ has %q, which is not an absolute path outside the workspace", dir)
		}
		b.shown = append(b.shown, dir)
	}
	if b.network {
		b.shown = append(b.shown, resolvers...)
	}
	if os.Geteuid() == 0 {
		b.hidden = append(b.hidden, rootsOwn...)
	}
	return b, nil
}

func unfit(format string, args ...any) error {
	return wire.Errorf(wire.CodeUnavailable, "there can be no sandbox here: %s", fmt.Sprintf(format, args...)).
		WithHint("work in a folder of its own, or name one in SYL_WORKSPACE")
}

// Shows reports whether a path of this machine is there in the sandbox.
func (b *Box) Shows(path string) bool {
	there := func(path string) bool {
		return within(path, b.workspace) || slices.ContainsFunc(b.shown, func(dir string) bool { return within(path, dir) })
	}
	return there(path) && there(resolved(path))
}

// wholePath keeps the user's PATH for sandboxed commands, in a process that was given less by [OutsidePath].
const wholePath = "SYL_SANDBOX_PATH"

// OutsidePath returns the variables that take the workspace's folders, such as an active virtualenv, off the
// PATH of a front end's tools. A program that a sandboxed command left there would run outside, in place of
// tmux or sudo.
func OutsidePath(agent bool) []string {
	if need, _ := Needed(agent); need == Unwanted {
		return nil
	}
	b, err := New(config.Get("SYL_WORKSPACE"), false)
	if err != nil {
		return nil
	}
	all := filepath.SplitList(os.Getenv("PATH"))
	safe := slices.DeleteFunc(slices.Clone(all), func(dir string) bool {
		for dir = filepath.Clean(dir); filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
			if within(resolved(dir), b.workspace) {
				return true
			}
		}
		return !filepath.IsAbs(dir)
	})
	if len(safe) == len(all) {
		return nil
	}
	return []string{"PATH=" + strings.Join(safe, ":"), wholePath + "=" + cmp.Or(os.Getenv(wholePath), os.Getenv("PATH"))}
}

// Environ is env without what leads outside, and with only the folders on its PATH that are there.
func (b *Box) Environ(env []string) (kept []string) {
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		if name == "PATH" {
			if i := slices.IndexFunc(env, func(pair string) bool { return strings.HasPrefix(pair, wholePath+"=") }); i >= 0 {
				value = env[i][len(wholePath+"="):]
			}
			pair = "PATH=" + strings.Join(slices.DeleteFunc(filepath.SplitList(value), func(dir string) bool { return !b.Shows(dir) }), ":")
		}
		if !slices.ContainsFunc(outside, func(start string) bool { return strings.HasPrefix(name, start) }) {
			kept = append(kept, pair)
		}
	}
	return kept
}

// options are bubblewrap's for the view. A later mount covers an earlier one.
func (b *Box) options() []string {
	args := []string{"--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--dir", "/var/tmp", "--dir", b.home}
	if b.network {
		args = append(args, "--share-net")
	}
	for _, dir := range b.shown {
		args = append(args, b.show(dir)...)
	}
	args = append(args, "--bind", b.workspace, b.workspace)
	if b.programs == "" {
		return args
	}
	// What the command could put there would run outside, as syl. The folders above become mounts too, which
	// cannot be moved aside.
	mounts := []string{"--ro-bind", b.programs, b.programs}
	for dir := filepath.Dir(b.programs); dir != b.workspace; dir = filepath.Dir(dir) {
		mounts = append([]string{"--bind", dir, dir}, mounts...)
	}
	return append(args, mounts...)
}

// show mounts a folder, and covers what is hidden below it.
func (b *Box) show(dir string) []string {
	info, err := os.Lstat(dir)
	if err != nil {
		return nil
	}
	source := dir
	if info.Mode()&os.ModeSymlink != 0 || !slices.Contains(system, dir) {
		if source = resolved(dir); slices.Contains(system, dir) && within(source, "/usr") {
			return []string{"--symlink", source, dir}
		}
	}
	args := []string{"--ro-bind-try", source, dir}
	if slices.ContainsFunc(b.hidden, func(path string) bool { return within(source, path) }) {
		return nil
	}
	for _, path := range append([]string{b.realHome}, b.hidden...) {
		if !within(path, source) {
			continue
		}
		at := filepath.Join(dir, strings.TrimPrefix(path, source))
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			args = append(args, "--tmpfs", at)
		} else if err == nil {
			args = append(args, "--ro-bind", os.DevNull, at)
		}
	}
	return args
}

// resolved follows the links in a path, as far as it exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
