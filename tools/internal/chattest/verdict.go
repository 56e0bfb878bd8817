package chattest

import (
	"regexp"
	"strconv"
)

var confirmedLine = regexp.MustCompile(`(?m)^confirmed.*`)

// Agreement is the arguments of a verdict that finds a task done, for a test that is not about the verifier. It
// quotes the longest status of a confirmed result in what the verifier was shown.
func Agreement(dossier string) string {
	quote := ""
	for _, status := range confirmedLine.FindAllString(dossier, -1) {
		if len(status) > len(quote) {
			quote = status
		}
	}
	return `{"complete":true,"quotes":[` + strconv.Quote(quote) + `]}`
}
