package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/tool"
)

const (
	redacted = "[redacted]"
	// shortSecret is the length under which a secret occurs by chance, and is masked only as a whole value.
	shortSecret = 4
)

// passwords returns what some arguments put in password fields. Focused says that what names no field does too.
func (s *screen) passwords(args json.RawMessage, focused bool) (values []string) {
	rewrite(args, func(key string, value, parent gjson.Result) json.RawMessage {
		ref, text := parent.Get("ref").Str, strings.TrimRight(value.Str, "\r\n")
		typed := (key == "value" || key == "text" || key == "paste") && text != "" && !strings.HasPrefix(text, "{{secret:")
		if typed && (s.elements[ref].password || (ref == "" && focused)) {
			values = append(values, text)
		}
		return nil
	})
	return values
}

// keepOut masks some values in the task's file, from now on and in what it holds already: the user's words
// and the model's call are written before anything shows that they hold a password.
func (t *task) keepOut(values []string) (err error) {
	for _, value := range values {
		if !slices.Contains(t.secrets, value) {
			t.secrets = append(t.secrets, value)
			err = errors.Join(err, t.scrub(value))
		}
	}
	return err
}

// scrub keeps each line at its length and place, since others follow the file, and a crash must lose no record.
func (t *task) scrub(secret string) error {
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
		var r record
		if json.Unmarshal(line, &r) == nil {
			clean, room := encode(r.masked(hide)), len(bytes.TrimSuffix(line, []byte("\n")))
			if len(clean) <= room && !bytes.Equal(clean, encode(r)) {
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
	escaped := string(encode(secret))
	return strings.NewReplacer(escaped[1:len(escaped)-1], with, secret, with).Replace(text)
}

func (t *task) redact(text string) string {
	for _, secret := range t.secrets {
		text = replaceSecret(text, secret, redacted)
	}
	return tool.Redact(text)
}

// maskArguments leaves JSON valid.
func maskArguments(arguments string, mask func(string) string) string {
	if !json.Valid([]byte(arguments)) {
		return mask(arguments)
	}
	return string(rewriteStrings(json.RawMessage(arguments), mask))
}

// masked is a record without secrets or pictures.
func (r record) masked(mask func(string) string) record {
	if r.Start != nil {
		r.Start = new(*r.Start)
		r.Start.Task = mask(r.Start.Task)
	}
	if r.Message != nil {
		m := new(*r.Message)
		r.Message, m.Text, m.Images, m.Calls = m, mask(m.Text), nil, slices.Clone(m.Calls)
		for i := range m.Calls {
			m.Calls[i].Arguments = maskArguments(m.Calls[i].Arguments, mask)
		}
		// Thoughts are signed, so they stay whole or go. Their base64 is no secret, whatever it looks like.
		rewriteStrings(m.Opaque, func(text string) string {
			if strings.ContainsAny(text, " \n") && mask(text) != text {
				m.Opaque = nil
			}
			return text
		})
	}
	if r.Acted != nil {
		r.Acted = new(*r.Acted)
		r.Acted.Text = mask(r.Acted.Text)
	}
	if r.End != nil {
		r.End = new(*r.End)
		r.End.Message = mask(r.End.Message)
	}
	return r
}
