package guarded

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/syl-tools/syl/lib/sys/atomicfile"
)

// MaxConfig is the size of the largest git config that a command may write.
const MaxConfig = 1 << 20

// harmlessKeys name no program. A key of a section with subsections stands for that key in each of them.
var harmlessKeys = map[string]string{
	"core": "repositoryformatversion filemode bare logallrefupdates ignorecase symlinks precomposeunicode autocrlf eol safecrlf " +
		"sparsecheckout sparsecheckoutcone quotepath longpaths whitespace untrackedcache abbrev compression sharedrepository excludesfile",
	"user": "name email useconfigonly signingkey", "author": "name email", "committer": "name email",
	"branch":     "remote merge rebase description pushremote autosetupmerge autosetuprebase sort",
	"remote":     "url pushurl fetch push promisor partialclonefilter mirror tagopt prune pushdefault",
	"submodule":  "url active branch ignore recurse fetchrecursesubmodules",
	"extensions": "objectformat refstorage worktreeconfig partialclone relativeworktrees preciousobjects",
	"pull":       "rebase ff", "push": "default autosetupremote followtags", "fetch": "prune prunetags", "init": "defaultbranch",
	"merge": "ff conflictstyle", "rebase": "autostash autosquash updaterefs", "rerere": "enabled autoupdate",
	"diff": "algorithm renames colormoved", "commit": "gpgsign verbose cleanup", "tag": "gpgsign sort", "status": "showuntrackedfiles short branch",
	"color": "ui diff status branch", "advice": "detachedhead defaultbranchname", "index": "sparse version", "gc": "auto autodetach",
	"maintenance": "auto", "log": "date decorate", "lfs": "repositoryformatversion", "receive": "denynonfastforwards",
}

// setting is one line of a git config, with the section that it is in.
type setting struct {
	// header and line are as they are written. For the header itself, both are the same.
	header, line        string
	section, key, value string
}

// parseConfig need not read odd lines as git does: it only has to keep them from passing as harmless.
func parseConfig(text string) (all []setting) {
	var header, section, continued string
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), "\n") {
		line = continued + strings.Trim(line, " \t\r")
		if strings.HasSuffix(line, `\`) {
			continued = line + "\n"
			continue
		}
		continued = ""
		if strings.HasPrefix(line, "[") {
			header, section = line, sectionOf(line)
		}
		key, value, _ := strings.Cut(line, "=")
		if i := strings.IndexAny(value, "#;"); i >= 0 && !strings.Contains(value, `"`) {
			value = value[:i]
		}
		all = append(all, setting{header, line, section, strings.ToLower(strings.Trim(key, " \t")), strings.ReplaceAll(strings.Trim(value, " \t"), `"`, "")})
	}
	if continued != "" {
		all = append(all, setting{header: header, line: continued})
	}
	return all
}

// sectionOf returns the name in [name] or [name "subsection"], and "" for any other line.
func sectionOf(header string) string {
	inner, closed := strings.CutSuffix(header[1:], "]")
	name, subsection, has := strings.Cut(inner, ` "`)
	if subsection, quoted := strings.CutSuffix(subsection, `"`); !closed || (has && (!quoted || strings.ContainsAny(subsection, `"\`))) {
		return ""
	}
	if strings.ContainsFunc(strings.ToLower(name), func(c rune) bool { return c < 'a' || c > 'z' }) {
		return ""
	}
	return strings.ToLower(name)
}

func (s setting) harmless() bool {
	switch {
	case strings.ContainsFunc(s.line, func(c rune) bool { return unicode.IsControl(c) && c != '\t' }):
		return false
	case s.line == "" || s.line[0] == '#' || s.line[0] == ';':
		return true
	case s.line == s.header:
		return s.section != ""
	case s.section == "submodule" && s.key == "update":
		return slices.Contains([]string{"checkout", "rebase", "merge", "none"}, s.value)
	}
	// A remote written as NAME::ADDRESS is reached by running the program git-remote-NAME.
	helper, _, hasHelper := strings.Cut(s.value, "::")
	viaHelper := hasHelper && !strings.ContainsAny(helper, "/[") && (s.section == "remote" || s.section == "branch" || s.section == "submodule")
	return !viaHelper && slices.Contains(strings.Fields(harmlessKeys[s.section]), s.key)
}

// runsUnasked reports whether the value is a command that everyday git commands run.
func (s setting) runsUnasked() bool {
	return slices.Contains(strings.Fields("fsmonitor sshcommand editor pager askpass clean smudge process textconv command external driver helper program"), s.key)
}

// IsConfig reports whether a path is that of a git config.
func (r *Rules) IsConfig(path string) bool { return r.why(at(path)) == whyConfig }

// WriteConfig replaces the text of a git config, unless that would let git run another program.
func (r *Rules) WriteConfig(path, text string) *Refusal {
	if why := r.admitConfig(text, readSmall(path), path, path); why != "" {
		return &Refusal{path, why}
	}
	return nil
}

// admitConfig says why a text may not follow the old one as the git config at path. If it may, it is written
// to a new file at source, which nobody has open.
func (r *Rules) admitConfig(text, old, source, path string) (why string) {
	if len(text) > MaxConfig {
		return "a git config over 1 MiB is not checked"
	}
	known := map[setting]bool{}
	for _, s := range parseConfig(old) {
		known[s] = true
	}
	for _, s := range parseConfig(text) {
		if !known[s] && !s.harmless() && !r.isSubmoduleTree(s, path) {
			return "git's setting " + strings.Trim(s.section+"."+s.key, ".") + " is not known to run nothing"
		}
	}
	if err := replace(source, text); err != nil {
		return "it could not be copied to be checked"
	}
	return ""
}

// isSubmoduleTree reports whether a setting ties a submodule's git folder to a work tree in the workspace.
func (r *Rules) isSubmoduleTree(s setting, config string) bool {
	return s.section == "core" && s.key == "worktree" && strings.Contains(config, "/modules/") && !strings.ContainsAny(s.line, "\\~\n\r\x00") &&
		r.holds(join(filepath.Dir(config), s.value))
}

func replace(path, text string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if mode := info.Mode().Perm(); mode&0o200 == 0 { // a read-only config may be moved too
		_ = os.Chmod(path, mode|0o200)
		defer os.Chmod(path, mode) //nolint:errcheck // at worst it stays writable for its owner
	}
	return atomicfile.WriteFile(path, []byte(text), 0o600)
}

// readSmall is readRegular for a file that counts as empty if it cannot be read.
func readSmall(path string) string {
	text, _ := readRegular(path)
	return text
}

// readRegular returns the start of a regular file, one byte past MaxConfig at most.
func readRegular(path string) (string, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(f, MaxConfig+1))
	return string(data), err
}
