package redact

import "strings"

// random reports whether a value is long, and reads as neither words nor a count.
func random(value string) bool {
	const shortest, sample = 16, 256
	name := has(value, underscore|dash|dot) && (only(value, ^(digit|upper)) || only(value, ^(digit|lower)))
	if len(value) < shortest || name {
		return false
	}
	value = value[:min(len(value), sample)]
	var seen [256]bool
	distinct, steps := 0, 0
	for i := range len(value) {
		if !seen[value[i]] && is(value[i], alnum) {
			seen[value[i]] = true
			distinct++
		}
		if value[i] == at(value, i-1)+1 || value[i] == at(value, i-1) {
			steps++
		}
	}
	return distinct >= 8 && steps < len(value)*2/3 && has(value, letter) && !has(value, foreign) && (surprise(value) >= len(value)/2 || len(value) >= 32 && wordShare(value) < 0.2)
}

// opaque reports whether a value is random, in an alphabet in which keys are written.
func opaque(value string) bool {
	alphabet := urlSafe | base64Byte
	if len(value) >= 60 && !strings.Contains(value, "/") { // too long for a file's name or a host's
		alphabet |= dot
	}
	return only(strings.ReplaceAll(value, "%", ""), alphabet) && random(value)
}

func uuid(value string) bool { return len(value) == 36 && strings.Count(value, "-") == 4 }

// rawKey reports whether a value is 256 or 512 bits in base64.
func rawKey(value string) bool {
	return (len(value) == 44 || len(value) == 88) && strings.HasSuffix(value, "=") && !has(value, dash)
}

// scrambled reports whether a value too short to be called random changes case as no name does.
func scrambled(value string) bool {
	return len(value) >= 8 && only(value, alnum) && has(value[1:], upper) && has(value, lower) && (surprise(value) >= len(value)/2 || wordShare(value) < 0.3)
}

// generated reports whether a value looks as a password manager's do.
func generated(value string) bool {
	return len(value) >= 12 && has(value, upper) && has(value, lower) && has(value, digit) && surprise(value) >= len(value)/2 && !strings.ContainsAny(value, "/.:=[( ")
}

// chosen reports whether a value looks like a password that a person chose: a word with a number or a sign.
func chosen(value string) bool {
	return len(value) >= 7 && is(value[0], letter) && mixed(value) && has(value, lower) && !strings.ContainsAny(value, "/.:=[(_-+ ") && !technical(value)
}
