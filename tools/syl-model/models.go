package main

import (
	"regexp"
	"strings"

	"github.com/syl-tools/syl/lib/chat"
)

// traits are what a caller must know of a model, whoever serves it.
type traits struct {
	vision      bool
	coordinates string
	context     int
}

// families is searched in order. A window is one that every member has, and that is billed at the base price.
var families = []struct {
	name string
	traits
}{
	{`claude`, traits{true, chat.Pixels, 200_000}},
	{`gemini`, traits{true, chat.Thousandths, 200_000}},
	{`gpt-oss|^o[13]-mini`, traits{false, chat.Pixels, 128_000}},
	{`gpt-4o|gpt-[5-9].*chat`, traits{true, chat.Pixels, 128_000}},
	{`gpt-4\.1|gpt-[5-9]|^o[134]\b`, traits{true, chat.Pixels, 200_000}},
	{`grok-[4-9]`, traits{true, chat.Pixels, 128_000}},
	{`grok`, traits{false, chat.Pixels, 128_000}},
	{`qwen-?3.*vl`, traits{true, chat.Thousandths, 32_768}},
	{`vl\b|vision|llava|pixtral`, traits{true, chat.Pixels, 32_768}},
}

// withoutReasoning are the models of OpenAI that refuse to be asked for their reasoning.
var withoutReasoning = regexp.MustCompile(`gpt-[34]|chat`)

func traitsOf(model string) traits {
	name := strings.ToLower(model[strings.LastIndex(model, "/")+1:])
	for _, family := range families {
		if regexp.MustCompile(family.name).MatchString(name) {
			return family.traits
		}
	}
	return traits{false, chat.Pixels, 32_768}
}

// price is in US dollars per million tokens.
type price struct{ input, output, cacheRead, cacheWrite float64 }

// prices are list prices, by exact name: a successor's is unknown, not guessed.
var prices = map[string]price{
	"anthropic/claude-fable-5-1":  {10, 50, 0.25, 12.5},
	"anthropic/claude-opus-5-5":   {4, 20, 0.2, 5},
	"anthropic/claude-opus-5":     {5, 25, 0.5, 6.25},
	"anthropic/claude-opus-4-8":   {5, 25, 0.5, 6.25},
	"anthropic/claude-opus-4-7":   {5, 25, 0.5, 6.25},
	"anthropic/claude-opus-4-6":   {5, 25, 0.5, 6.25},
	"anthropic/claude-sonnet-5-5": {2, 10, 0.2, 2.5},
	"anthropic/claude-sonnet-5":   {2, 10, 0.2, 2.5},
	"anthropic/claude-sonnet-4-6": {3, 15, 0.3, 3.75},
	"anthropic/claude-haiku-4-5":  {1, 5, 0.1, 1.25},
	"openai/gpt-6-sol":            {2, 10, 0.2, 2.5},
	"openai/gpt-6-luna":           {0.1, 0.5, 0.01, 0.125},
	"openai/gpt-6.1-terra":        {1, 5, 0.05, 1.25},
	"xai/grok-4.5":                {2, 6, 0.5, 2},
	"xai/grok-4.3":                {1.25, 2.5, 0.2, 1.25},
}

func priceOf(provider, model string) *price {
	undated := regexp.MustCompile(`-20\d\d-?\d\d-?\d\d$`).ReplaceAllString(model, "")
	if p, ok := prices[provider+"/"+undated]; ok {
		return &p
	}
	return nil
}

func (p price) cost(t chat.Tokens) float64 {
	fresh := max(t.Input-t.CacheRead-t.CacheWrite, 0)
	return (float64(fresh)*p.input + float64(t.Output)*p.output + float64(t.CacheRead)*p.cacheRead + float64(t.CacheWrite)*p.cacheWrite) / 1e6
}
