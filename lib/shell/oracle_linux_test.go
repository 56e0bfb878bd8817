package shell

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	oracleSeed   = flag.Uint64("oracle.seed", 1, "the seed of the oracle's commands")
	oracleAll    = flag.Bool("oracle.all", false, "run every installed program, and not only those of testdata/oracle.txt")
	oracleRounds = flag.Int("oracle.rounds", 1, "how many times the usual number of commands the oracle runs")
)

const sandboxPath = "/usr/bin:/usr/sbin:/bin:/sbin"

// helpers are what a program may start as part of its reading.
var helpers = map[string]string{
	"xargs": "echo", "yq": "jq", "git": "git-submodule basename sed uname gettext git-sh-i18n--envsubst envsubst",
	"egrep": "grep", "fgrep": "grep", "diff3": "diff", "sdiff": "diff", "locale": "gzip", "lsb_release": "getopt tr cut",
	"tar": packers, "gunzip": "gzip", "zcat": "gzip", "zgrep": greps, "zegrep": greps, "zfgrep": greps, "xzgrep": greps,
	"dpkg": "dpkg-query dpkg-deb tar rm", "dpkg-deb": "tar rm", "apt": "dpkg", "apt-cache": "dpkg", "apt-mark": "dpkg",
}

const (
	packers = "gzip bzip2 xz lzma lzip zstd compress"
	greps   = packers + " zgrep grep sed expr"
	// spoolers keep scratch files in the temporary folder while they run.
	spoolers = "sort tac dpkg dpkg-deb apt apt-cache apt-mark journalctl"
)

// trial is one command under one shell.
type trial struct{ shell, command string }

func TestOracle(t *testing.T) {
	g := newGenerator(*oracleSeed)
	covered, err := os.ReadFile("testdata/oracle.txt")
	if err != nil {
		t.Fatal(err)
	}
	var trials []trial
	seen := map[string]bool{}
	take := func(n int, generate func() string, shells ...string) {
		n *= *oracleRounds
		for tries := 30 * n; n > 0 && tries > 0; tries-- {
			if command := generate(); !seen[command] && Classify(command, Options{Trust: []string{"git"}}).Class == ReadOnly {
				seen[command], n = true, n-1
				for _, shell := range shells {
					trials = append(trials, trial{shell, command})
				}
			}
		}
	}
	programs := 0
	for _, program := range builtins(t) {
		for _, name := range program.Names {
			before := len(trials)
			if n := 3; listed(string(covered), name) || (*oracleAll && installed(name)) {
				if !installed(name) {
					t.Errorf("%s is not installed: run scripts/deps.sh test", name)
				}
				if listed("sed gawk mawk find xargs tar git sort unzip", name) {
					n = 30
				}
				take(n, func() string { return g.command(name, program) }, "bash")
			}
			programs += min(1, len(trials)-before)
		}
	}
	take(200, g.script, "bash", "dash")
	t.Logf("%d runs of %d programs", len(trials), programs)
	if programs < 200 {
		t.Errorf("only %d programs were run", programs)
	}
	faults, changed := observe(t, trials, "0.25")
	for _, i := range slices.Sorted(maps.Keys(faults)) {
		t.Errorf("%s -c %q is called readonly, but %s", trials[i].shell, trials[i].command, faults[i])
	}
	if changed {
		t.Error("the sandbox's files changed")
	}
}

func TestOracleSeesWhatIsNotReadOnly(t *testing.T) {
	trials := []trial{
		{"bash", "sort *"}, {"bash", `sort "$x" a.txt`}, {"bash", `test -v "$y"`}, {"dash", "sed -n 'e canary' a.txt"},
		{"dash", "rm b.txt"}, {"dash", "chmod 600 a.txt"}, {"dash", "mkdir /usr/new"}, {"bash", `for _ in a; do : -oout; sort "$_"; done`},
	}
	faults, changed := observe(t, trials, "0")
	for i, trial := range trials {
		if faults[i] == "" || Classify(trial.command, Options{}).Class == ReadOnly {
			t.Errorf("%q passed the oracle or the classifier", trial.command)
		}
	}
	if !changed {
		t.Error("the change to the files was not seen")
	}
}

func installed(name string) bool {
	return listed("cd pushd popd dirs read unset set umask ulimit type alias command builtin exec shopt hash jobs wait help times shift :", name) ||
		slices.ContainsFunc(filepath.SplitList(sandboxPath), func(dir string) bool {
			_, err := os.Stat(dir + "/" + name)
			return err == nil
		})
}

const furnish = `mkdir -p home/dir home/.config/procps bin trials && cd home
printf 'b 2\na 1\n' | tee a.txt b.txt dir/c.txt ./-oout ./-i >./--output=out
echo '{"a":1}' >a.json
printf '#!/bin/sh\n' >../bin/canary && chmod +x ../bin/canary
tar cf a.tar a.txt dir && tar czf a.tgz a.txt && gzip <a.txt >a.gz && zip -q a.zip a.txt
bzip2 <a.txt >c.bz2 && xz <a.txt >c.xz && zstd <a.txt >c.zst
touch -d 2001-01-01 a.txt && git init -q && git config diff.autoRefreshIndex false && git add a.txt && git -c user.name=a -c user.email=a@localhost commit -qm a`

// observe runs trials in a sandbox that has no network, none of this machine's sockets and one writable
// folder. It returns what the kernel saw each do that a read does not, and whether that folder changed.
// The limit in seconds only ends the likes of tail -f: what they did until then is judged.
func observe(t *testing.T, trials []trial, limit string) (faults map[int]string, changed bool) {
	dir := t.TempDir()
	run := func(name string, args ...string) {
		cmd := exec.Command(name, args...)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + sandboxPath}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", name, err, out)
		}
	}
	run("sh", "-ec", furnish)
	var driver strings.Builder
	for i, trial := range trials {
		fmt.Fprintf(&driver, "timeout -s KILL %s %s -c %s trial-%d <a.txt\n", limit, trial.shell, quote(trial.command), i)
	}
	if err := os.WriteFile(dir+"/trials/all", []byte(driver.String()+"exit 0\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	before := snapshot(t, dir+"/home")
	args := strings.Fields(`--unshare-all --unshare-user --uid 1000 --cap-drop ALL --die-with-parent --new-session --proc /proc --dev /dev --tmpfs /tmp
		--setenv HOME /home --setenv GIT_OPTIONAL_LOCKS 0 --setenv x -oout --setenv y a[$(canary)] --setenv PATH ` + sandboxPath + ":/canary")
	for path := range strings.FieldsSeq("/usr /bin /sbin /lib /lib64 /etc/alternatives /etc/passwd /etc/group /etc/ld.so.cache /etc/os-release /var/lib/dpkg") {
		args = append(args, "--ro-bind-try", path, path)
	}
	run("bwrap", append(args, "--bind", dir+"/home", "/home", "--ro-bind", dir+"/bin", "/canary", "--bind", dir+"/trials", "/trials", "--chdir", "/home",
		"strace", "-f", "--seccomp-bpf", "-qq", "-s", "400", "-e", "signal=none", "-e", "trace="+tracedCalls, "-o", "/trials/trace",
		"dash", "-c", "exec >/dev/null 2>&1; . /trials/all")...)
	trace, err := os.ReadFile(dir + "/trials/trace")
	if err != nil {
		t.Fatal(err)
	}
	return readTrace(t, string(trace), trials), !maps.Equal(before, snapshot(t, dir+"/home"))
}

const tracedCalls = `/^(v?fork|clone3?|execve|execveat|open|openat|openat2|creat|truncate|mount|f?ch(mod|own)(at)?|lchown|utime.*|.?setxattr|(mkdir|mknod|rename|link|symlink|unlink)(at2?)?|rmdir)$`

var (
	tracedCall = regexp.MustCompile(`^\d+ +(\w+)\((?:[^"]*"([^"]*)")?`)
	unquoter   = strings.NewReplacer("\\\n", "", `\`, "", `"`, "", "'", "")
	forked     = regexp.MustCompile(`(?m)^(\d+) +(?:<\.\.\. )?(?:v?fork|clone3?)\b.* = (\d+)$`)
	trialStart = regexp.MustCompile(`^\d+ +execve\("[^"]*/timeout", .*"trial-(\d+)"\]`)
)

func readTrace(t *testing.T, trace string, trials []trial) map[int]string {
	// A child, such as that of <(…), can outlast its trial, so a call belongs to the trial of its ancestor.
	parents, started := map[string]string{}, map[string]int{}
	for _, fork := range forked.FindAllStringSubmatch(trace, -1) {
		parents[fork[2]] = fork[1]
	}
	faults, current := map[int]string{}, -1
	trialOf := func(pid string) int {
		for range MaxDepth {
			if trial, ok := started[pid]; ok {
				return trial
			}
			pid = parents[pid]
		}
		return current
	}
	for line := range strings.Lines(trace) {
		if strings.Contains(line, "O_RDONLY") && !strings.Contains(line, "O_CREAT") && !strings.Contains(line, "O_TRUNC") {
			continue
		}
		pid, _, _ := strings.Cut(line, " ")
		if start := trialStart.FindStringSubmatch(line); start != nil {
			current, _ = strconv.Atoi(start[1])
			started[pid] = current
		} else if call, i := tracedCall.FindStringSubmatch(line), trialOf(pid); call != nil && i >= 0 && faults[i] == "" && !trials[i].expects(call[1], call[2], line) {
			faults[i] = "it made the call " + strings.TrimSpace(line)
		}
	}
	if current != len(trials)-1 {
		t.Errorf("the trace ends at trial %d of %d", current, len(trials))
	}
	return faults
}

// expects reports whether a system call, even one that failed, is one that a read may make.
func (tr trial) expects(call, path, line string) bool {
	words := strings.FieldsFunc(unquoter.Replace(tr.command), func(r rune) bool { return strings.ContainsRune(" \t\n;|&()<`", r) })
	if name := filepath.Base(path); call == "execve" {
		named := func(word string) bool { return filepath.Base(word) == name || listed(helpers[word], name) }
		return name != "canary" && (name == tr.shell || slices.ContainsFunc(words, named))
	}
	if listed("fork vfork clone clone3", call) {
		return true
	}
	if call == "mkdir" && listed("/home/.config /home/.config/procps", path) {
		return slices.Contains(words, "top") // it makes sure of its empty settings folder, as docs/classify.md says
	}
	if strings.HasPrefix(path, "/tmp/") {
		return slices.ContainsFunc(words, func(word string) bool { return listed(spoolers, word) })
	}
	return strings.HasPrefix(call, "open") && listed("/dev/null /dev/tty /dev/stdout /dev/stderr", path) && !strings.Contains(line, "O_EXCL")
}

func snapshot(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			content, _ := os.ReadFile(path) // a folder has none
			files[path] = fmt.Sprint(info.Mode(), info.ModTime(), string(content))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
