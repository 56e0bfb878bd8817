//go:build models

package main

import (
	"os"
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
)

// The test model knows nothing: it says "ok", and calls some tool when made to. What is proven is that
// a real server accepts the agent's tools and history, and that its call comes back as one.
func TestARealServerCompletesAToolCall(t *testing.T) {
	url := os.Getenv("SYL_TEST_LLAMA_URL")
	for provider, base := range map[string]string{"custom": url + "/v1", "anthropic": url} {
		b := tooltest.New(t)
		b.Env = append(b.Env, "SYL_PROVIDER="+provider, "SYL_BASE_URL="+base, "SYL_MODEL=tiny", "SYL_API_KEY=unused", "SYL_MAX_STEPS=3")
		r := b.Run("syl-agent", "--yes", "--target", "terminal", "list the files")
		t.Logf("%s:\n%s", provider, r.Stderr)
		if r.Get("reason").Str != "max_steps" || r.Get("turns").Int() != 3 || r.Get("tokens.input").Int() == 0 || !strings.Contains(r.Stderr, " → ") {
			t.Errorf("%s", r.Line)
		}
	}
}
