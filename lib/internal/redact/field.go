package redact

import "strings"

// field is one word of a line, between spaces, quotes or the signs that part values.
type field struct {
	span
	word string
	// joint is the last sign between the field and the one before it, such as = or a comma, or else a space.
	joint byte
	// quoted says that the field is the whole of a string.
	quoted bool
	// closes says that a bracket before the field ends the list of arguments, or starts one of other values.
	closes bool
}

func (f field) option() bool {
	return f.joint == ' ' && (len(f.word) < 32 || !random(f.word)) && (f.word[0] == '-' && is(at(strings.TrimLeft(f.word, "-"), 0), letter) || among(f.word, "/p /P /u /U /user"))
}

const joints = ",;|<>()[]{}=:\\"

// appendFields appends the fields of text[start:end], which is a line.
func appendFields(fields []field, text string, start, end int) []field {
	text = text[:end]
	joint, closes := byte(' '), false
	for i := start; i < end; {
		if is(text[i], space|quote) || oneOf(text[i], joints) || startsParameter(text, i) {
			if oneOf(text[i], joints) {
				joint, closes = text[i], closes || oneOf(text[i], "){")
			}
			if i++; text[i-1] == '\\' && oneOf(at(text, i), "nrtuUx") {
				i++
			}
			continue
		}
		last := endOfField(text, i)
		f := field{span: span{i, last}, joint: joint, closes: closes}
		after := strings.TrimPrefix(strings.TrimPrefix(text[last:], `\r`), `\n`)
		f.quoted = is(at(text, i-1), quote) && at(after, 0) == text[i-1]
		if !f.quoted && last-i > 1 && text[last-1] == '.' { // a sentence's end
			f.end--
		}
		if text[i] == '-' && last-i >= 10 && oneOf(text[i+1], "pPwkT") && is(at(text, i-1), blank) && needs(text[i+2:last]) <= likely { // as in -pPASSWORD
			f.end, last = i+2, i+2
		}
		f.word = text[f.start:f.end]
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
	end := skip(text[:min(len(text), i+longest)], i+1, lower|underscore)
	return end > i+1 && at(text, end) == '='
}

// endOfField returns where the field ends that starts at i. A generated password may hold any sign.
func endOfField(text string, i int) int {
	end := i
	for end < len(text) && !is(text[end], space|quote) && !oneOf(text[end], joints) && (end == i || !startsParameter(text, end)) {
		end++
	}
	padded := skip(text, end, padding)
	if next := at(text, padded); end-i >= 10 && padded-end <= 2 && !is(next, tokenByte) && (!is(next, quote) || next == at(text, i-1)) {
		end = padded
	}
	if !is(at(text, i-1), space|quote) || is(at(text, end), space|quote) {
		return end
	}
	const longest = 64
	whole := skip(text[:min(len(text), i+longest)], i, ^(space | quote))
	if word := text[i:whole]; is(at(text, i-1), quote) && at(text, whole) == text[i-1] && !strings.Contains(word, `\`) && needs(word) == nowhere && surprise(word) > 2*len(word) && end-i < 8 {
		return whole
	}
	return end
}
