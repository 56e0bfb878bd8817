package proc

import (
	"os"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact"
)

// Environ is this process's environment as a child gets it: without credentials and without gates.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return redact.Credential(name, value) || name == markVar ||
			strings.HasPrefix(name, "SYL_ALLOW_") || strings.HasPrefix(name, "SYL_MCP_ALLOW_")
	})
}
