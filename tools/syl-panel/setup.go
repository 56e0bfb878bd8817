package main

import (
	"context"

	"github.com/syl-tools/syl/lib/chat"
)

// setup answers the ops of the page about this machine. Each is a tool's own result, passed on unread.
func (p *panel) setup(ctx context.Context, what string) (any, error) {
	if what == "model" {
		var model chat.Model
		defer model.Close()
		return model.Setup(ctx)
	}
	tool, op := "ssh", "hosts"
	if what == "doctor" {
		tool, op = "doctor", "status"
	}
	result := p.tools.Read(ctx, tool, op)
	if result.Error != nil && result.Text == "" { // a verdict of unusable fails, and still has its report
		return nil, result.Error
	}
	return result, nil
}
