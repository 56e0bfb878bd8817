package view

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/sys/dirs"
)

// besideBin are what the programs of a toolchain need from the folder above theirs. Anything else there,
// such as etc/npmrc or credentials.toml, stays hidden.
var besideBin = []string{"bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg", "ssl", "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu"}

// besideMarker adds what a toolchain needs that is known by another entry of the folder above its programs.
var besideMarker = map[string][]string{
	"go.env":     {"go.env", "VERSION", "pkg", "src", "api", "misc"},
	"release":    {"release", "conf", "jmods"}, // a JDK
	"boot":       {"boot", "conf"},             // Maven
	"shims":      {"shims", "version", "versions", "installs", "plugins", "pyenv.d", "rbenv.d", "nodenv.d", "goenv.d"},
	"conda-meta": {"conda-meta", "condabin"},
	"layout.v4":  {"tools", "layout.v4"}, // Volta
}

// credentialNames are hidden even in a folder of programs.
var credentialNames = []string{"credential", "secret", "token", "password", ".pem", ".key", ".env"}

// showToolchain shows a folder of PATH with what its programs need.
func (v *view) showToolchain(dir string) {
	inSystem := slices.ContainsFunc(system, func(top string) bool { return dirs.Within(sandbox.Resolved(dir), top) })
	packaged := inSystem && !dirs.Within(dir, "/usr/local") && !dirs.Within(dir, "/opt")
	if v.toolchains[dir] || packaged || !v.show(dir) {
		return
	}
	v.toolchains[dir] = true
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch info, err := os.Stat(path); {
		case err != nil:
		case entry.Type() == os.ModeSymlink && info.Mode().IsRegular() && info.Mode()&0o111 != 0:
			v.showTarget(path)
		case entry.Type() != os.ModeSymlink && !inSystem && isCredential(info):
			v.hidden = append(v.hidden, filepath.Join(sandbox.Resolved(dir), entry.Name()))
		}
		if entry.Name() == "rustup" {
			v.show(cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(sandbox.Home(), ".rustup")))
		}
	}
	if name := filepath.Base(dir); name == "bin" || name == "sbin" || name == "shims" || name == "condabin" {
		v.showBeside(filepath.Dir(dir))
	}
}

func isCredential(info os.FileInfo) bool {
	name := strings.ToLower(info.Name())
	program := info.Mode().IsRegular() && info.Mode()&0o111 != 0
	named := slices.ContainsFunc(credentialNames, func(word string) bool { return strings.Contains(name, word) })
	private := info.Mode().IsRegular() && info.Mode().Perm()&0o044 == 0
	return !program && (named || private || (strings.HasPrefix(name, ".") && name != ".bin"))
}

func (v *view) showBeside(prefix string) {
	// These two hold the user's own things, a keyring in share among them.
	if dir := sandbox.Resolved(prefix); dir == v.home || dir == filepath.Join(v.home, ".local") {
		v.show(filepath.Join(v.home, ".local", "lib"))
		return
	}
	names := besideBin
	for marker, more := range besideMarker {
		if _, err := os.Stat(filepath.Join(prefix, marker)); err == nil {
			names = slices.Concat(names, more)
		}
	}
	for _, name := range names {
		v.show(filepath.Join(prefix, name))
	}
	if slices.Contains(names, "shims") {
		v.show(filepath.Join(sandbox.Home(), ".tool-versions"))
	}
}

// showTarget shows the program that a link on PATH leads to, as pipx, uv and npm make them.
func (v *view) showTarget(link string) {
	const maxLinks = 8
	for range maxLinks {
		target, err := os.Readlink(link)
		if err != nil {
			return
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(sandbox.Resolved(filepath.Dir(link)), target)
		}
		if filepath.Dir(target) == filepath.Dir(link) {
			link = target
			continue
		}
		if v.viaWorkspace(filepath.Dir(target)) {
			return
		}
		switch packages, _, isPackage := strings.Cut(target, "/node_modules/"); {
		case isPackage:
			v.show(packages + "/node_modules")
		case filepath.Base(filepath.Dir(target)) == "bin":
			v.showToolchain(filepath.Dir(target))
		default:
			v.show(target)
		}
		link = target
	}
}
