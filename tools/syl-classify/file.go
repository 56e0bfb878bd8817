package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/shell"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// classifyFile judges a script. Its parts are the findings alone, redacted, since they end up in CI's logs.
func classifyFile(name string, trust []string) (shell.Verdict, error) {
	script, err := readScript(name)
	if errors.Is(err, fs.ErrNotExist) {
		return shell.Verdict{}, wire.Errorf(wire.CodeNotFound, "there is no file %s", name)
	} else if err != nil {
		return shell.Verdict{}, err
	}
	v := shell.Classify(script, shell.Options{Trust: trust})
	if first, _, _ := strings.Cut(script, "\n"); strings.HasPrefix(first, "#!") && !namesShell(first[2:]) {
		v.Parts = slices.Insert(v.Parts, 0, shell.Part{Line: 1, Text: "#!", Class: shell.Unknown, Reason: "its #! line does not start a plain sh or bash"})
		v.Rollback = ""
		if v.Class == shell.ReadOnly {
			v.Class = shell.Unknown
		}
	}
	v.Parts = slices.DeleteFunc(v.Parts, func(p shell.Part) bool { return p.Class == shell.ReadOnly && !p.Sensitive })
	for i := range v.Parts {
		p := &v.Parts[i]
		p.Text, p.Reason, p.Rollback = tool.Redact(p.Text), tool.Redact(p.Reason), tool.Redact(p.Rollback)
	}
	v.Safe, v.Rollback = "", tool.Redact(v.Rollback)
	return v, nil
}

// readScript keeps line ends and any BOM, since a shell would: the classifier names them.
func readScript(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	script, err := io.ReadAll(io.LimitReader(file, shell.MaxSize+1))
	return string(script), err
}

func namesShell(interpreter string) bool {
	words := strings.Fields(interpreter)
	if len(words) == 0 || !slices.Contains([]string{"/bin", "/usr/bin", "/usr/local/bin"}, path.Dir(words[0])) {
		return false
	}
	if words[0] = path.Base(words[0]); words[0] == "env" {
		words = words[1:]
	}
	plain := len(words) == 1 || (len(words) == 2 && strings.TrimRight(words[1], "eux") == "-")
	return plain && slices.Contains([]string{"sh", "bash", "dash"}, words[0])
}

// relative shortens a path that is under the working folder.
func relative(name string) string {
	dir, _ := os.Getwd()
	if short, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(short) {
		return short
	}
	return name
}
