// Package redact masks secrets in text: command output, errors and files.
//
// A name such as "token" only says where to look. Whether something is masked depends on the value that
// is there, and on the kind of text: the same word is a password in an INI file and a variable in Python.
// Time is linear in the text, and nothing is prepared at start-up.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Mask replaces a secret.
const Mask = "[redacted]"

type span struct{ start, end int }

// String masks the secrets in text of unknown origin.
func String(s string) string { return Part(s, 0, len(s)) }

// Part masks the secrets in s[from:to], even those that lie partly outside it.
func Part(s string, from, to int) string { return apply(s, find(s, origin{}), from, to) }

// Known masks only the credentials of this process's environment and env file. It is for text, such
// as a screen, that must otherwise stay exact.
func Known(s string) string { return apply(s, merge(literals(s, anyText)), 0, len(s)) }

// ForApproval is String for a command that a person must judge. It masks nothing that holds shell
// syntax or several words, since a command could hide there by posing as a password.
func ForApproval(s string) string {
	spans := slices.DeleteFunc(scan(s, origin{}, 0), func(secret span) bool {
		return strings.ContainsAny(s[secret.start:secret.end], "$`;|&<>()\n\t ")
	})
	return apply(s, merge(append(spans, literals(s, anyText)...)), 0, len(s))
}

// find returns the secrets in s, in order and apart from each other.
func find(s string, o origin) []span { return merge(append(scan(s, o, 0), literals(s, o.kind)...)) }

// literals finds the credentials that this process was given.
func literals(s string, k kind) []span {
	var spans []span
	for _, secret := range slices.Concat(known(), learnt()) {
		if k == source && only(secret, lower) { // a password such as "postgres" is also a word of the program
			continue
		}
		for at := 0; ; {
			i := strings.Index(s[at:], secret)
			if i < 0 {
				break
			}
			at += i + len(secret)
			spans = append(spans, span{at - len(secret), at})
		}
	}
	return spans
}

// merge sorts spans, and joins those that touch.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && next.start <= merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// apply returns s[from:to] with every span masked, even one that lies partly outside. The spans are merged.
func apply(s string, spans []span, from, to int) string {
	if len(spans) == 0 {
		return s[from:to]
	}
	var out strings.Builder
	at := from
	for _, secret := range spans {
		if secret.end > at && secret.start < to {
			out.WriteString(s[at:max(at, secret.start)])
			out.WriteString(Mask)
			at = min(secret.end, to)
		}
	}
	out.WriteString(s[at:to])
	return out.String()
}
