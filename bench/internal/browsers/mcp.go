package browsers

import (
	"encoding/json"
	"fmt"

	"github.com/syl-tools/syl/bench/internal/measure"
)

// Server is a running MCP server.
type Server struct {
	*measure.Stream
	lastID int
}

// Connect starts a server and greets it.
func Connect(argv []string) (*Server, error) {
	stream, err := measure.Start(argv[0], argv[1:]...)
	if err != nil {
		return nil, err
	}
	s := &Server{Stream: stream}
	if _, err = s.Request("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`); err == nil {
		_, err = fmt.Fprintln(s.In, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	return s, err
}

// Request sends a method with its parameters in JSON, and returns its result.
func (s *Server) Request(method, params string) (json.RawMessage, error) {
	s.lastID++
	if _, err := fmt.Fprintf(s.In, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.lastID, method, params); err != nil {
		return nil, err
	}
	for {
		line, err := s.Out.ReadBytes('\n')
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Cmd.Path, err)
		}
		var answer struct {
			ID            int
			Result, Error json.RawMessage
		}
		if json.Unmarshal(line, &answer) != nil || answer.ID != s.lastID {
			continue
		}
		if answer.Error != nil {
			return nil, fmt.Errorf("%s: %s", params, answer.Error)
		}
		return answer.Result, nil
	}
}

// Call runs a tool, given as its name and its arguments in JSON, and returns its text.
func (s *Server) Call(tool, arguments string) (text string, err error) {
	raw, err := s.Request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
	if err != nil {
		return "", err
	}
	var result struct {
		Content []struct{ Text string }
		IsError bool
	}
	err = json.Unmarshal(raw, &result)
	for _, part := range result.Content {
		text += part.Text
	}
	if result.IsError {
		err = fmt.Errorf("%s: %s", tool, text)
	}
	return text, err
}
