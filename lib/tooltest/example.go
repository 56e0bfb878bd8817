package tooltest

import (
	"os"
	"strings"
	"testing"
)

// Example returns the first block of code in a language from a Markdown page, so that a test runs what the page says.
func Example(t testing.TB, page, language string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	_, rest, found := strings.Cut(string(text), "```"+language+"\n")
	if !found {
		t.Fatalf("%s has no example in %s: %v", page, language, err)
	}
	code, _, _ := strings.Cut(rest, "```")
	return code
}
