package serve

import (
	"context"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	ledgerURI = "syl://ledger/"
	mimeJSON  = "application/json"
)

func (s *service) addResources() {
	if client.Find(s.client.Ops, "ledger_show") == nil {
		return
	}
	for name, about := range map[string]string{
		"runs": "The recorded runs", "current": "What this server has done", "taints": "The actions in doubt",
	} {
		s.server.AddResource(mcp.NewResource(ledgerURI+name, "ledger-"+name, mcp.WithResourceDescription(about), mcp.WithMIMEType(mimeJSON)), s.readLedger)
	}
	s.server.AddResourceTemplate(mcp.NewResourceTemplate(ledgerURI+"runs/{run}", "ledger-run",
		mcp.WithTemplateDescription("The requests of one run"), mcp.WithTemplateMIMEType(mimeJSON)), s.readLedger)
}

func (s *service) readLedger(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	var args struct {
		Run string `json:"run,omitempty"`
	}
	name, run, _ := strings.Cut(strings.TrimPrefix(request.Params.URI, ledgerURI), "/")
	op := "ledger_" + name
	args.Run, _ = url.PathUnescape(run)
	if name == "current" {
		args.Run = s.client.Run
	}
	if args.Run != "" {
		op = "ledger_show"
	}
	line, _ := wire.Marshal(args)
	result := s.client.Call(ctx, client.Request{Op: client.Find(s.client.Ops, op), Args: line})
	switch {
	case name == "current" && result.Error != nil && result.Error.Code == wire.CodeNotFound:
		result.Fields = []byte(`{"total":0,"entries":[]}`)
	case result.Error != nil:
		return nil, result.Error
	}
	return []mcp.ResourceContents{mcp.TextResourceContents{URI: request.Params.URI, MIMEType: mimeJSON, Text: string(result.Fields)}}, nil
}
