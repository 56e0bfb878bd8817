package route

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
)

var hostLine = regexp.MustCompile(`(?im)^[ \t]*host[ \t=]+([^#\n]*)`)

// Aliases returns the names, but not the patterns, of the Host lines in the files that ssh reads.
func Aliases(ctx context.Context) ([]string, error) {
	var a answer
	if _, err := a.ask(ctx, append(configFlag(configFile()), "-v", "-G", "-o", "CanonicalizeHostname=no", "localhost")); err != nil {
		return nil, err
	}
	aliases := []string{}
	for _, file := range a.files {
		text, err := tool.ReadText(file)
		if err != nil {
			return nil, err
		}
		for _, line := range hostLine.FindAllStringSubmatch(text, -1) {
			for name := range strings.FieldsSeq(line[1]) {
				if name = strings.Trim(name, `"`); Check(name) == nil && !slices.Contains(aliases, name) {
					aliases = append(aliases, name)
				}
			}
		}
	}
	return aliases, nil
}

func configFile() string {
	config := tool.Setting("SYL_SSH_CONFIG")
	if config != "" && config != "none" {
		return absolute(config)
	}
	return config
}
