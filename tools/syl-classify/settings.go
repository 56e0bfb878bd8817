package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/sys/atomicfile"
	"github.com/syl-tools/syl/lib/wire"
)

// settings is a client's JSON file. It is edited as text, so that its layout, order and comments stay.
type settings struct {
	path, text string
}

// readSettings takes a missing or blank file for an empty object. It drops a byte order mark, with which
// some clients ignore the whole file.
func readSettings(path string, comments bool) (*settings, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, fmt.Errorf("%s is not UTF-8 text: save it as that", path)
	}
	s := &settings{path, strings.TrimPrefix(string(data), "\ufeff")}
	if strings.TrimSpace(s.text) == "" {
		s.text = "{}\n"
	}
	plain := s.text
	if comments {
		plain = blankComments(s.text)
	}
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(plain), new(json.RawMessage))); ok {
		line := 1 + strings.Count(plain[:max(0, bad.Offset-1)], "\n")
		return nil, fmt.Errorf("%s:%d: the client cannot read this as JSON either: %w", path, line, bad)
	}
	if !s.root().IsObject() {
		return nil, fmt.Errorf("%s does not hold a JSON object", path)
	}
	return s, nil
}

// blankComments puts spaces in place of comments, so that every value keeps its offset and line.
func blankComments(text string) string {
	out := []byte(text)
	for i := 0; i < len(text); i++ {
		length := 0
		switch rest := text[i:]; {
		case rest[0] == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case strings.HasPrefix(rest, "//"):
			length = strings.IndexAny(rest+"\n", "\r\n")
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			length = strings.Index(rest[2:], "*/") + 4
		}
		for j := i; j < i+length; j++ {
			if out[j] != '\n' {
				out[j] = ' '
			}
		}
		i += max(0, length-1)
	}
	return string(out)
}

// root is the file's value. The Index of it and of what it holds is an offset in the text, until the next edit.
func (s *settings) root() gjson.Result {
	root := gjson.Parse(blankComments(s.text))
	root.Raw = strings.TrimSpace(root.Raw)
	return root
}

// elements are those of an array, each with its Index.
func elements(array gjson.Result) (all []gjson.Result) {
	if array.IsArray() {
		array.ForEach(func(_, value gjson.Result) bool {
			all = append(all, value)
			return true
		})
	}
	return all
}

func encode(value any) string {
	data, _ := wire.Marshal(value)
	return string(data)
}

// set gives a member of an object its value.
func (s *settings) set(object gjson.Result, name string, value any) {
	if old := member(object, name); old.Exists() {
		s.text = s.text[:old.Index] + encode(value) + s.text[old.Index+len(old.Raw):]
		return
	}
	s.add(object, encode(name)+": "+encode(value))
}

// add puts an item last in an object or array, on a line of its own and after any comment.
func (s *settings) add(container gjson.Result, item string) {
	closing := container.Index + len(container.Raw) - 1
	lastValue := container.Index + len(strings.TrimRight(container.Raw[:len(container.Raw)-1], " \t\r\n"))
	lastText := len(strings.TrimRight(s.text[:closing], " \t\r\n"))
	newline := "\n"
	if strings.Contains(s.text, "\r\n") {
		newline = "\r\n"
	}
	outer, comma := s.indentAt(container.Index), ""
	indent := outer + "  "
	if lastValue > container.Index+1 {
		comma = ","
		if strings.Contains(s.text[container.Index:lastValue], "\n") {
			indent = s.indentAt(lastValue - 1)
		}
	}
	item = newline + indent + item
	if !strings.Contains(s.text[lastText:closing], "\n") {
		item += newline + outer
	}
	s.text = s.text[:lastValue] + comma + s.text[lastValue:lastText] + item + s.text[lastText:]
}

func (s *settings) indentAt(offset int) string {
	line := s.text[strings.LastIndexByte(s.text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// save replaces the file in one step. It keeps the file's mode, and writes through a link.
func (s *settings) save() error {
	path := s.path
	if _, err := os.Lstat(path); err == nil {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return fmt.Errorf("%s is a link that leads nowhere: %w", s.path, err)
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if info.Mode().Perm()&0o200 == 0 {
			return fmt.Errorf("%s is read-only", path)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := atomicfile.Open(path, 0o600)
	if err != nil {
		return err
	}
	return file.WriteAll([]byte(s.text), file.ReplaceSynced)
}
