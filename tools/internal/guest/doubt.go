package guest

import (
	"fmt"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// Cleared is the part of a reconcile's result that says what was in doubt.
type Cleared struct {
	Doubts []tool.Doubt `json:"cleared"`
	Text   string       `json:"text"`
}

// Clearing lists the doubts that a request will clear if it is confirmed.
func Clearing(c *tool.Call) Cleared {
	doubts := c.Doubts()
	if len(doubts) == 0 {
		return Cleared{doubts, "nothing was in doubt"}
	}
	lines := []string{"These may have happened in whole or in part; check before repeating any:"}
	for _, d := range doubts {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s  %s  %s", d.Time.Format(time.RFC3339), d.Op, wire.Printable(d.Command))))
	}
	return Cleared{doubts, strings.Join(lines, "\n")}
}
