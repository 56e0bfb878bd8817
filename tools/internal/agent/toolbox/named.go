package toolbox

import (
	"regexp"
	"strings"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/tool"
)

var (
	// bareName is a host as people write it, without a scheme or a port.
	bareName = regexp.MustCompile(`(?i)(?:^|[\s("'])([a-z][\w-]*(?:\.[\w-]+)+)`)
	barePort = regexp.MustCompile(`(?i)\bport (\d{2,5})\b`)
)

// NamedForBrowser returns the variable that lets the task's browser open, unasked, the private addresses
// that the person's own words name.
func NamedForBrowser(words ...string) string {
	text := strings.Join(words, "\n")
	named := sandbox.AddressesIn(text)
	for _, match := range bareName.FindAllStringSubmatch(text, -1) {
		named = append(named, sandbox.Address(match[1], "80"), sandbox.Address(match[1], "443"))
	}
	for _, match := range barePort.FindAllStringSubmatch(text, -1) {
		named = append(named, sandbox.Address(sandbox.Localhost, match[1]))
	}
	const maxNamed = 256 // of a long text, such as a pasted log, only the start counts
	return "SYL_BROWSER_PRIVATE=" + strings.Join(append(named[:min(len(named), maxNamed)], tool.Setting("SYL_BROWSER_PRIVATE")), ",")
}
