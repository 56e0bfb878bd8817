package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/agent/jsonargs"
)

// shortSecret is the length under which a secret occurs by chance, and is masked only as a whole value.
const shortSecret = 4

// PasswordWord matches the name of a field or a parameter that holds a secret.
var PasswordWord = regexp.MustCompile(`(?i)pass(word|phrase|code)|\bpin\b|secret|token|api key|card number|cvc|cvv`)

// Secrets are values that no pattern would find, and that must be masked all the same.
type Secrets []string

// Redact masks them, and any other credential.
func (s Secrets) Redact(text string) string {
	for _, secret := range s {
		text = replaceSecret(text, secret, tool.Mask)
	}
	return tool.Redact(text)
}

// KeepOut masks some values in the task's file, from now on and in what it holds already: the user's words
// and the model's call are written before anything shows that they hold a password.
func (t *Task) KeepOut(values []string) (err error) {
	for _, value := range values {
		if !slices.Contains(t.Secrets, value) {
			t.Secrets = append(t.Secrets, value)
			err = errors.Join(err, t.scrub(value))
		}
	}
	return err
}

// scrub keeps each line at its length and place, since others follow the file, and a crash must lose no record.
func (t *Task) scrub(secret string) error {
	file, err := os.OpenFile(t.file.Name(), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := os.ReadFile(file.Name())
	hide := func(text string) string {
		return replaceSecret(text, secret, strings.Repeat("*", min(len(secret), shortSecret)))
	}
	at := 0
	for line := range bytes.Lines(data) {
		var r Record
		if json.Unmarshal(line, &r) == nil {
			clean := jsonargs.Encode(r.masked(hide))
			room := len(bytes.TrimSuffix(line, []byte("\n")))
			if len(clean) <= room && !bytes.Equal(clean, jsonargs.Encode(r)) {
				_, failed := file.WriteAt(append(clean, bytes.Repeat([]byte(" "), room-len(clean))...), int64(at))
				err = errors.Join(err, failed)
			}
		}
		at += len(line)
	}
	return err
}

func replaceSecret(text, secret, with string) string {
	if len(secret) < shortSecret && strings.TrimRight(text, "\r\n") != secret {
		return text
	}
	escaped := string(jsonargs.Encode(secret))
	return strings.NewReplacer(escaped[1:len(escaped)-1], with, secret, with).Replace(text)
}

// MaskArguments masks each string of a call's arguments, and leaves their JSON valid.
func MaskArguments(arguments string, mask func(string) string) string {
	if !json.Valid([]byte(arguments)) {
		return mask(arguments)
	}
	return string(jsonargs.RewriteStrings(json.RawMessage(arguments), mask))
}

// masked is a record without secrets or pictures.
func (r Record) masked(mask func(string) string) Record {
	if r.Start != nil {
		r.Start = new(*r.Start)
		r.Start.Task = mask(r.Start.Task)
	}
	if r.Message != nil {
		m := new(*r.Message)
		r.Message = m
		m.Text = mask(m.Text)
		m.Images = nil
		m.Calls = slices.Clone(m.Calls)
		for i := range m.Calls {
			m.Calls[i].Arguments = MaskArguments(m.Calls[i].Arguments, mask)
		}
		// Thoughts are signed, so they stay whole or go. Their base64 is no secret, whatever it looks like.
		jsonargs.RewriteStrings(m.Opaque, func(text string) string {
			if strings.ContainsAny(text, " \n") && mask(text) != text {
				m.Opaque = nil
			}
			return text
		})
	}
	if r.Acted != nil {
		r.Acted = new(*r.Acted)
		r.Acted.Text = mask(r.Acted.Text)
		r.Acted.Elements = slices.Clone(r.Acted.Elements)
		for i, e := range r.Acted.Elements {
			r.Acted.Elements[i].Name = mask(e.Name)
		}
	}
	if r.End != nil {
		r.End = new(*r.End)
		r.End.Message = mask(r.End.Message)
	}
	return r
}
