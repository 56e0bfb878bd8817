package tool

import (
	"io"
	"testing"

	"github.com/syl-tools/syl/lib/internal/cli"
)

type (
	gated  struct{}
	risky  struct{}
	single struct{ gated }
	double struct {
		gated
		risky
	}
)

func (gated) Assess(*Call) (Risk, error) { return Risk{Gates: []string{"SYL_ALLOW_VM"}}, nil }
func (risky) Assess(*Call) (Risk, error) { return Risk{Ask: true}, nil }

func describes[Req any]() (ok bool) {
	defer func() { ok = recover() == nil }()
	t := Tool{Ops: []Op{Local(Spec{Name: "op"}, func(*Call, *Req) (*None, error) { return nil, nil })}}
	cli.Run(t.table(), cli.Process{Args: []string{"--describe"}, Stdout: io.Discard})
	return
}

func TestARequestCannotLoseItsAssessmentToEmbedding(t *testing.T) {
	_ = []Assessor{double{}.gated, double{}.risky}
	if !describes[single]() || describes[double]() {
		t.Error("only the request that embeds two must be refused")
	}
}
