package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// mask is what a read shows in place of a secret.
const mask = "[redacted]"

type writeRequest struct {
	Path    string `json:"path" syl:"arg,required,path" help:"The file"`
	Content string `json:"content" syl:"required" help:"Its whole new text"`
}

type patchRequest struct {
	Path string `json:"path" syl:"arg,required,path" help:"The file"`
	Old  string `json:"old" syl:"required" help:"The exact text to replace, with enough around it to be unique"`
	New  string `json:"new" syl:"required" help:"What takes its place"`
}

type written struct {
	Bytes  int         `json:"bytes"`
	Effect wire.Effect `json:"effect"`
}

// change shows the text to whoever is asked. Reasons, unlike the command, stay out of the ledger.
func change(what string, parts ...string) (tool.Risk, error) {
	const shown = 4000
	risk := tool.Risk{Command: what, OnHost: true, Class: "mutating"}
	for _, part := range parts {
		if part = tool.Redact(part); len(part) > shown {
			part = fmt.Sprintf("%s… and %d more bytes", strings.ToValidUTF8(part[:shown], ""), len(part)-shown)
		}
		risk.Reasons = append(risk.Reasons, part)
	}
	return risk, nil
}

func (r *writeRequest) Assess(*tool.Call) (tool.Risk, error) {
	return change("write "+r.Path, "it will hold: "+r.Content)
}

func (r *patchRequest) Assess(*tool.Call) (tool.Risk, error) {
	return change("patch "+r.Path, "it removes: "+r.Old, "it adds: "+r.New)
}

func (r *patchRequest) Validate() error {
	if r.Old == "" {
		return errors.New("old is empty")
	}
	return nil
}

func write(c *tool.Call, r *writeRequest) (*written, error) {
	old, err := load(r.Path)
	if err != nil && wire.AsError(err).Code != wire.CodeNotFound {
		return nil, err
	}
	return replace(c, r.Path, old, r.Content)
}

func patch(c *tool.Call, r *patchRequest) (*written, error) {
	text, err := load(r.Path)
	if err != nil {
		return nil, err
	}
	if strings.Contains(text, "\r\n") && strings.Count(text, "\r\n") == strings.Count(text, "\n") {
		crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		r.Old, r.New = crlf.Replace(r.Old), crlf.Replace(r.New)
	}
	switch first := strings.Index(text, r.Old); {
	case first < 0:
		return nil, wire.Errorf(wire.CodeNotFound, "the old text is not in %s", r.Path).WithHint("read the file, and copy the text exactly")
	case first != strings.LastIndex(text, r.Old):
		return nil, wire.Errorf(wire.CodeAmbiguous, "the old text is in %s more than once", r.Path).WithHint("include more of the lines around it")
	}
	return replace(c, r.Path, text, strings.Replace(text, r.Old, r.New, 1))
}

// replace puts the new text in place in one step, keeping the file's mode and any link to it.
func replace(c *tool.Call, path, old, text string) (*written, error) {
	if strings.Count(text, mask) > strings.Count(old, mask) && tool.Redact(old) != old {
		return nil, wire.Errorf(wire.CodeInvalid, "that would put %s in place of a secret that the file holds", mask).WithHint("patch the other lines only")
	}
	mode := os.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, tool.Proven(err)
	}
	tmp, err := os.CreateTemp(filepath.Dir(path), ".syl")
	if err != nil {
		return nil, tool.Proven(err)
	}
	_, err = tmp.WriteString(text)
	if err = errors.Join(err, tmp.Chmod(mode), tmp.Close()); err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		c.Cleanup(os.Remove(tmp.Name()))
		return nil, tool.Proven(err)
	}
	if now, err := os.ReadFile(path); err != nil || string(now) != text {
		return nil, errors.New("the file was written, but does not read back the same")
	}
	return &written{len(text), wire.EffectVerified}, nil
}
