package scan

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
)

// keyLine is the least length of a line of a key, other than its last.
const keyLine = 32

// privateKey finds the body of a private key from a word at its start or end, so that one is found
// also when head or tail has cut it short.
func (s *scanner) privateKey(start, end int) {
	text := s.text
	switch word := text[start:end]; {
	case strings.HasSuffix(word, "--BEGIN") || word == "BEGIN":
		if label := privateLabel(text[end:]); label > 0 {
			s.keyAfter(end + label)
		}
	case strings.HasSuffix(word, "--END"):
		if privateLabel(text[end:]) > 0 {
			s.keyBefore(chars.SkipBack(text, end-len("END"), chars.Dash))
		}
	case word == "Private-Lines": // PuTTY
		s.keyAfter(end)
	case strings.HasPrefix(word, "LS0tLS1CRUdJTi"): // a PEM file in base64, as in a Kubernetes secret
		label, _ := base64.StdEncoding.DecodeString(text[start:min(len(text), start+48)])
		if bytes.Contains(label, []byte("PRIVATE")) {
			last := chars.Skip(text, start, chars.Base64Byte)
			for {
				next := chars.Skip(text, last, chars.Space)
				end := chars.Skip(text, next, chars.Base64Byte)
				if next == last || end-next < 16 || !chars.Is(chars.At(text, end), chars.LineEnd) {
					break
				}
				last = end
			}
			s.add(start, last)
		}
	}
}

// privateLabel returns the length of the rest of a PEM boundary, if it is a private key's, and otherwise 0.
func privateLabel(rest string) int {
	label, _, closed := strings.Cut(rest[:min(len(rest), 48)], "----")
	if closed && chars.Only(label, chars.Alnum|chars.Blank) && (strings.Contains(label, "PRIVATE KEY") || strings.Contains(label, "Static key")) {
		return chars.Skip(rest, len(label), chars.Dash)
	}
	return 0
}

// keyAfter masks the lines of base64 that follow i. Between them there may be what a diff, a log or a
// program puts around each line. A program that only names the boundary has no such lines.
func (s *scanner) keyAfter(i int) {
	const reach = 200
	text, body, short := s.text, chars.Span{}, chars.Span{}
	for last := i; i-last < reach && i < len(text); {
		start := chars.Skip(text[:min(len(text), last+reach)], i, ^chars.Base64Byte)
		if chars.At(text, start-1) == '\\' && start < len(text) {
			start++
		}
		i = max(chars.Skip(text, start, chars.Base64Byte), i+1)
		switch run := text[start:i]; {
		case (run == "END" || run == "BEGIN") && chars.Is(chars.At(text, start-1), chars.Dash|chars.Blank), run == "MAC":
			s.add(body.Start, max(body.End, short.End))
			return
		case len(run) >= keyLine && (body.End > 0 || chars.Has(run, chars.Digit) || looks.Random(run)) && chars.At(text, start-1) != ',': // a comma precedes the cipher's IV
			if body.End == 0 {
				body.Start = start
			}
			body.End, last, short = i, i, chars.Span{}
		case body.End > 0 && chars.Has(run, chars.Alnum) && run != "Private" && (chars.Is(chars.At(text, i), chars.Space|chars.Quote) || chars.At(text, i) == '\\' || chars.At(text, i) == '-'):
			short = chars.Span{Start: start, End: i}
		}
	}
	s.add(body.Start, body.End)
}

// keyBefore masks the lines of base64 that precede i.
func (s *scanner) keyBefore(i int) {
	text := s.text
	if chars.At(text, i-1) == '+' && chars.Is(chars.At(text, i-2), chars.LineEnd) { // in a diff
		i--
	}
	end := chars.SkipBack(text, i, chars.Space)
	start, long := end, false
	for {
		last := chars.SkipBack(text, start, chars.Space)
		first := chars.SkipBack(text, last, chars.Base64Byte)
		if first == last || (last-first < keyLine && last != end) {
			break
		}
		start, long = first, long || last-first >= keyLine
	}
	if long {
		s.add(start, end)
	}
}
