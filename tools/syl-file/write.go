package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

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
	const shown = 32 << 10
	risk := tool.Risk{Command: what, OnHost: true, Class: "mutating"}
	for _, part := range parts {
		if len(part) > shown {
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

func (r *writeRequest) Validate() error {
	if strings.HasSuffix(r.Path, "/") {
		return errors.New("path names a folder")
	}
	return nil
}

func write(c *tool.Call, r *writeRequest) (*written, error) {
	return rewrite(c, r.Path, true, func(string) (string, error) { return r.Content, nil })
}

func patch(c *tool.Call, r *patchRequest) (*written, error) {
	return rewrite(c, r.Path, false, r.apply)
}

func (r *patchRequest) apply(text string) (string, error) {
	if strings.Contains(text, "\r\n") && strings.Count(text, "\r\n") == strings.Count(text, "\n") {
		crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		r.Old, r.New = crlf.Replace(r.Old), crlf.Replace(r.New)
	}
	switch first := strings.Index(text, r.Old); {
	case first < 0 && strings.Contains(plainLines(text)+"\n", plainLines(r.Old)):
		return "", wire.Errorf(wire.CodeNotFound, "the old text is in %s only with other line ends: the file mixes CRLF and LF, or has no last newline", r.Path).
			WithHint("leave the line ends out of it, or give them exactly")
	case first < 0:
		return "", wire.Errorf(wire.CodeNotFound, "the old text is not in %s", r.Path).WithHint("read the file, and copy the text exactly")
	case first != strings.LastIndex(text, r.Old):
		return "", wire.Errorf(wire.CodeAmbiguous, "the old text is in %s more than once", r.Path).WithHint("include more of the lines around it")
	}
	return strings.Replace(text, r.Old, r.New, 1), nil
}

func plainLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
