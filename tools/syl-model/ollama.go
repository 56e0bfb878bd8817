package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/wire"
)

const (
	ollamaFound = "no provider or key is set, and Ollama is running"
	// ollamaContext is the smallest window that Ollama gives a model. It cuts a longer prompt without saying so.
	ollamaContext = 4096
)

// ollamaAddress reads OLLAMA_HOST, in which scheme, host and port are each optional.
func ollamaAddress(value string) string {
	if strings.Contains(value, "://") {
		return value
	}
	value = strings.TrimRight(value, "/")
	host, port, err := net.SplitHostPort(value)
	if err != nil {
		host, port = strings.Trim(value, "[]"), "11434"
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// askOllama settles the model, and learns what it can do. Without SYL_MODEL it takes the first
// that calls tools, or else the first that chats, and never one that runs on another host.
func (s *setup) askOllama(ctx context.Context) (traits, error) {
	tags, err := s.ollama(ctx, http.MethodGet, "tags", nil)
	switch {
	case ctx.Err() != nil:
		return traits{}, ctx.Err()
	case err != nil && s.Chosen == ollamaFound:
		return traits{}, missing("no model provider is set, and no Ollama answers at "+strings.TrimSuffix(s.BaseURL, "/v1"),
			"set one of ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, XAI_API_KEY and OPENROUTER_API_KEY, "+
				"or for another server SYL_PROVIDER=custom with SYL_BASE_URL, SYL_MODEL and any SYL_API_KEY")
	case err != nil:
		return traits{}, s.explain(err, 1).WithHint("start it with `ollama serve`, or set OLLAMA_HOST")
	}
	names := []string{s.Model}
	if s.Model == "" {
		names = nil
		for _, model := range tags.Get("models").Array() {
			if model.Get("remote_host").Str == "" {
				names = append(names, model.Get("name").Str)
			}
		}
	}
	var best gjson.Result
	for _, name := range names {
		shown, err := s.ollama(ctx, http.MethodPost, "show", encode(struct {
			Model string `json:"model"`
		}{name}))
		if err != nil {
			return traits{}, s.explain(err, 1).WithHint("fetch it with `ollama pull %s`, or change SYL_MODEL", name)
		}
		if can(shown, "tools") || !best.Exists() && !can(shown, "embedding") {
			best, s.Model = shown, name
		}
		if can(shown, "tools") {
			break
		}
	}
	if !best.Exists() {
		return traits{}, wire.Errorf(wire.CodeUnavailable, "Ollama has no model that can chat").WithHint("fetch one with `ollama pull NAME`, or set SYL_PROVIDER")
	}
	if !can(best, "tools") {
		s.Mode = jsonMode
	}
	if best.Get("remote_host").Str == "" && !strings.HasSuffix(s.Model, "cloud") {
		s.price = &price{}
	}
	var window int
	for line := range strings.Lines(best.Get("parameters").Str) {
		_, _ = fmt.Sscanf(line, "num_ctx %d", &window)
	}
	return traits{vision: can(best, "vision"), coordinates: traitsOf(s.Model).coordinates, context: cmp.Or(window, ollamaContext)}, nil
}

func can(shown gjson.Result, capability string) bool {
	return slices.ContainsFunc(shown.Get("capabilities").Array(), func(c gjson.Result) bool { return c.Str == capability })
}

// ollama calls Ollama's own API, which lists and describes models without loading one.
func (s *setup) ollama(ctx context.Context, method, path string, body []byte) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(s.BaseURL, "v1")+"api/"+path, bytes.NewReader(body))
	if err != nil {
		return gjson.Result{}, err
	}
	if s.key != "" {
		request.Header.Set("Authorization", "Bearer "+s.key)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	switch {
	case err != nil:
		return gjson.Result{}, err
	case response.StatusCode != http.StatusOK:
		return gjson.Result{}, parseRefusal(response.StatusCode, string(data))
	case !gjson.ValidBytes(data):
		return gjson.Result{}, errors.New("the answer is not Ollama's")
	}
	return gjson.ParseBytes(data), nil
}
