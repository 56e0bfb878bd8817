package place

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
)

// field is one word of a line, between spaces, quotes or the signs that part values.
type field struct {
	chars.Span
	word string
	// joint is the last sign between the field and the one before it, such as = or a comma, or else a space.
	joint byte
	// quoted says that the field is the whole of a string.
	quoted bool
	// closes says that a bracket before the field ends the list of arguments, or starts one of other values.
	closes bool
}

func (f field) option() bool {
	return f.joint == ' ' && (len(f.word) < 32 || !looks.Random(f.word)) && (f.word[0] == '-' && chars.Is(chars.At(strings.TrimLeft(f.word, "-"), 0), chars.Letter) || chars.Among(f.word, "/p /P /u /U /user"))
}

// isJoint reports whether b parts two values.
func isJoint(b byte) bool {
	switch b {
	case ',', ';', '|', '<', '>', '(', ')', '[', ']', '{', '}', '=', ':', '\\':
		return true
	}
	return false
}

// appendFields appends the fields of text[start:end], which is a line.
func appendFields(fields []field, text string, start, end int) []field {
	text = text[:end]
	joint, closes := byte(' '), false
	for i := start; i < end; {
		if chars.Is(text[i], chars.Space|chars.Quote) || isJoint(text[i]) || startsParameter(text, i) {
			if isJoint(text[i]) {
				joint, closes = text[i], closes || chars.OneOf(text[i], "){")
			}
			if i++; text[i-1] == '\\' && chars.OneOf(chars.At(text, i), "nrtuUx") {
				i++
			}
			continue
		}
		last := endOfField(text, i)
		f := field{Span: chars.Span{Start: i, End: last}, joint: joint, closes: closes}
		after := strings.TrimPrefix(strings.TrimPrefix(text[last:], `\r`), `\n`)
		f.quoted = chars.Is(chars.At(text, i-1), chars.Quote) && chars.At(after, 0) == text[i-1]
		if !f.quoted && last-i > 1 && text[last-1] == '.' { // a sentence's end
			f.End--
		}
		if text[i] == '-' && last-i >= 10 && chars.OneOf(text[i+1], "pPwkT") && chars.Is(chars.At(text, i-1), chars.Blank) && looks.Needs(text[i+2:last]) <= evidence.Likely { // as in -pPASSWORD
			f.End, last = i+2, i+2
		}
		f.word = text[f.Start:f.End]
		fields = append(fields, f)
		i, joint, closes = last, ' ', false
	}
	return fields
}

// startsParameter reports whether the sign at i starts the next name=value of a URL's query.
func startsParameter(text string, i int) bool {
	const longest = 32
	if text[i] != '&' && text[i] != '?' {
		return false
	}
	end := chars.Skip(text[:min(len(text), i+longest)], i+1, chars.Lower|chars.Underscore)
	return end > i+1 && chars.At(text, end) == '='
}

// endOfField returns where the field ends that starts at i. A generated password may hold any sign.
func endOfField(text string, i int) int {
	end := chars.Skip(text, i, chars.WordByte)
	for end < len(text) && !chars.Is(text[end], chars.Space|chars.Quote) && !isJoint(text[end]) && (end == i || !startsParameter(text, end)) {
		end++
	}
	padded := chars.Skip(text, end, chars.Padding)
	if next := chars.At(text, padded); end-i >= 10 && padded-end <= 2 && !chars.Is(next, chars.TokenByte) && (!chars.Is(next, chars.Quote) || next == chars.At(text, i-1)) {
		end = padded
	}
	if !chars.Is(chars.At(text, i-1), chars.Space|chars.Quote) || chars.Is(chars.At(text, end), chars.Space|chars.Quote) {
		return end
	}
	const longest = 64
	whole := chars.Skip(text[:min(len(text), i+longest)], i, ^(chars.Space | chars.Quote))
	if word := text[i:whole]; chars.Is(chars.At(text, i-1), chars.Quote) && chars.At(text, whole) == text[i-1] && !strings.Contains(word, `\`) && looks.Needs(word) == evidence.Nowhere && looks.Surprise(word) > 2*len(word) && end-i < 8 {
		return whole
	}
	return end
}
