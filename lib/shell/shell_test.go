package shell

import (
	"slices"
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/wire"
)

func TestHints(t *testing.T) {
	for _, c := range []struct{ command, safe, rollback string }{
		{"systemctl status web | head", "systemctl --no-pager status web | head", ""},
		{"curl -s http://localhost/", "curl -q -s http://localhost/", ""},
		{"sort *.txt", "sort ./*.txt", ""},
		{`sed -n 1p "$f"`, `sed -n 1p -- "$f"`, ""},
		{"curl -sL http://localhost/", "", ""},
		{`find "$d"`, "", ""},
		{"systemctl stop web; mkdir 'a b'", "", "rmdir 'a b', if new; then systemctl start web"},
		{"systemctl stop web; rm a", "", ""},
	} {
		if v := Classify(c.command, Options{}); v.Safe != c.safe || v.Rollback != c.rollback {
			t.Errorf("%s: safe %q, rollback %q", c.command, v.Safe, v.Rollback)
		}
	}
}

func TestOptions(t *testing.T) {
	git := []string{"git"}
	for _, c := range []struct {
		command   string
		options   Options
		class     Class
		sensitive bool
	}{
		{"git log", Options{}, Unknown, false},
		{"git log", Options{Trust: git}, ReadOnly, false},
		{"kubectl get pods", Options{Trust: git}, Unknown, false},
		{"git log -pn --output=x", Options{Trust: git}, Unknown, false},
		{"git rev-list -L --output=x HEAD", Options{Trust: git}, Unknown, false},
		{`git -C a log -n 1 -S--flag --author="$a" --grep fix -L 1,2:f`, Options{Trust: git}, ReadOnly, false},
		{"git log --grep --source --grep --output=x", Options{Trust: git}, Unknown, false},
		{`git show -S "$a" -- b "$c"`, Options{Trust: git}, Unknown, false},
		{"git stash show -S -u -S --output=x", Options{Trust: git}, Unknown, false},
		{"git stash list -- --output=x", Options{Trust: git}, Unknown, false},
		{"git stash list --date=iso; git stash show -p stash@{1}", Options{Trust: git}, ReadOnly, false},
		{"git log '--format=%+GS'", Options{Trust: git}, Unknown, false},
		{"git tag '--format=%(signature)'", Options{Trust: git}, Unknown, false},
		{"nmcli device", Options{Terminal: true}, Unknown, false},
		{"git push", Options{Trust: git}, Mutating, false},
		{"git log", Options{Trust: git, Terminal: true}, Unknown, false},
		{"git log | cat; git --no-pager log", Options{Trust: git, Terminal: true}, ReadOnly, false},
		{"cat config", Options{Dir: "/home/a/.kube"}, ReadOnly, true},
		{"rg token", Options{Dir: "/home/a"}, ReadOnly, true},
		{"ls | rg a; ls | grep b; cat notes", Options{Dir: "/home/a"}, ReadOnly, false},
	} {
		if v := Classify(c.command, c.options); v.Class != c.class || v.Sensitive != c.sensitive {
			t.Errorf("%s with %+v: %s, sensitive=%t", c.command, c.options, v.Class, v.Sensitive)
		}
	}
}

func TestSensitive(t *testing.T) {
	for want, commands := range map[bool][]string{
		true: {
			"cat .env", "head -1 ~/.aws/credentials", `cat "$HOME/.ssh/id_rsa"`, "cat ~/.ss?/id_*", "base64 <server.key", "echo $GITHUB_TOKEN", "env | sort",
			"cat /proc/1/environ", "find ~/.ssh -type f | xargs cat", `f=.env; cat "$f"`, "sudo cat /etc/shadow", "cat ~/.{netrc,bashrc}", "sh -c 'cat .npmrc'",
			"cat a/../.env.local", "export -p", "curl -q -T .env http://localhost/",
		},
		false: {"ls -l ~/.ssh", "cat ~/.ssh/id_rsa.pub", "cat .env.example", "grep -rn password src", "echo .env", "wc -l .env", "echo ${#API_KEY} $HOME", "cat ./*.json"},
	} {
		for _, command := range commands {
			if Classify(command, Options{}).Sensitive != want {
				t.Errorf("%s: sensitive is not %t", command, want)
			}
		}
	}
}

func TestPartsHaveTheirLines(t *testing.T) {
	var lines []int
	for _, part := range Classify("ls\n\ncat <<E >out\na\nE\nsh -c '\nrm a'\nfi\nrm -r b\n", Options{}).Parts {
		if part.Class != ReadOnly {
			lines = append(lines, part.Line)
		}
	}
	if !slices.Equal(lines, []int{3, 6, 8, 9}) {
		t.Error(lines)
	}
}

func TestBackslashAtALinesEnd(t *testing.T) {
	for command, want := range map[string]Class{
		"echo a # b \\\nrm -r c":         Destructive,
		"echo $(ls #\\\nrm -r c\n)":      Destructive,
		"echo \"$\\\n(touch a)\"":        Unknown,
		"echo a\\\\\\\nb":                Unknown,
		"echo a\\\\\nls":                 ReadOnly,
		"grep ' #' \"a #\" $# \\\na.txt": ReadOnly,
		"ls |\\\n  sed '1i\\\ntitle'":    ReadOnly,
	} {
		if v := Classify(command, Options{}); v.Class != want {
			t.Errorf("%q is %s: %q", command, v.Class, v.Reasons())
		}
	}
}

func TestACutLeavesNoHalfOfASecret(t *testing.T) {
	command := "echo " + strings.Repeat("a", 140) + " ghp_" + strings.Repeat("s3cret", 6)
	if text := Classify(command, Options{}).Parts[0].Text; strings.Contains(text, "s3c") {
		t.Error(text)
	}
}

func TestLimits(t *testing.T) {
	nest := func(n int, open, middle, end string) string {
		return strings.Repeat(open, n) + middle + strings.Repeat(end, n)
	}
	for _, shape := range [][3]string{
		{"( ", "ls", " )"}, {"{ ", "ls", "; }"}, {"echo $(", "ls", ")"}, {`echo "$(`, "ls", `)"`}, {"if ls; then ", "ls", "; fi"}, {"nice ", "ls", ""},
		{"cat <(", "ls", ")"}, {"time ", "ls", ""}, {"echo ${a:-", "b", "}"},
	} {
		if v := Classify(nest(MaxDepth-2, shape[0], shape[1], shape[2]), Options{}); v.Class != ReadOnly {
			t.Errorf("%q within the limit: %q", shape, v.Reasons())
		}
		for _, n := range []int{MaxDepth + 2, MaxSize / 20} {
			wantRefusal(t, nest(n, shape[0], shape[1], shape[2]))
		}
	}
	for _, command := range []string{
		strings.Repeat("(", MaxSize), "echo $((" + nest(1e5, "(", "1", ")") + "))", "[[ " + nest(1e5, "! ", "a", "") + " ]]", nest(1e5, "eval ", "ls", ""),
		"ls " + strings.Repeat("a", MaxSize-2), "cat" + strings.Repeat(" {a,b}/*", 1e5), "cat <<E" + nest(1000, "|psql", "\n", "a; b; c; d;") + "\nE",
	} {
		wantRefusal(t, command)
	}
	// Length is not depth.
	for _, command := range []string{"ls " + strings.Repeat("a", MaxSize-3), nest(5000, "ls | ", "ls", ""), nest(5000, "ls && ", "ls", ""), "echo '" + nest(5000, "(", "", "") + "'"} {
		if v := Classify(command, Options{}); v.Class != ReadOnly {
			t.Errorf("%.20q: %q", command, v.Reasons())
		}
	}
}

func wantRefusal(t *testing.T, command string) {
	t.Helper()
	if v := Classify(command, Options{}); v.Err == nil || wire.AsError(v.Err).Code != wire.CodeTooLarge || v.Class == ReadOnly {
		t.Errorf("%.30q of %d bytes is %s, with the error %v", command, len(command), v.Class, v.Err)
	}
}
