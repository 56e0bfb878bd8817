package agent

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/cli"
)

const (
	maxSkill       = 48 << 10
	maxDescription = 1024
)

// skill is a skills/NAME/SKILL.md of the config folder. The model sees its body only on asking.
type skill struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	body        string
}

// loadSkills passes over a skill that cannot be read, and says why: the task may not need it.
func loadSkills() (skills []skill) {
	root := filepath.Join(tool.ConfigDir(), "skills")
	folders, _ := os.ReadDir(root)
	for _, folder := range folders {
		files, _ := os.ReadDir(filepath.Join(root, folder.Name()))
		for _, file := range files {
			if !strings.EqualFold(file.Name(), "SKILL.md") {
				continue
			}
			path := filepath.Join(root, folder.Name(), file.Name())
			if s, err := readSkill(path); err != nil {
				cli.Progress("%s is left out: %s", path, strings.Replace(err.Error(), path+":", "line ", 1))
			} else {
				skills = append(skills, s)
			}
		}
	}
	return skills
}

func readSkill(path string) (s skill, err error) {
	text, err := tool.ReadText(path)
	if err != nil {
		return s, err
	}
	if len(text) > maxSkill {
		return s, errors.New("it is over 48 KiB")
	}
	s.body = strings.TrimSpace(text)
	if s.body == "" {
		return s, errors.New("it is empty")
	}
	if strings.HasPrefix(s.body, "---") {
		head, body, closed := strings.Cut(s.body[len("---"):], "\n---")
		if !closed {
			return s, errors.New(`its front matter has no closing "---"`)
		}
		// With the blank lines above it, so that its lines have the file's numbers.
		above, _, _ := strings.Cut(text, "---")
		head = strings.Repeat("\n", strings.Count(above, "\n")) + head
		if at := strings.IndexFunc(head, notYAML); at >= 0 {
			bad, _ := utf8.DecodeRuneInString(head[at:])
			return s, fmt.Errorf("line %d: its front matter has the control character %U", 1+strings.Count(head[:at], "\n"), bad)
		}
		if err := yaml.Unmarshal([]byte(strings.ReplaceAll(head, "\u00a0", " ")), &s); err != nil {
			return s, err
		}
		s.body = strings.TrimSpace(body)
	}
	s.Name = cmp.Or(s.Name, filepath.Base(filepath.Dir(path)))
	s.Description = wire.FirstLine(strings.Join(strings.Fields(cmp.Or(s.Description, wire.FirstLine(s.body, 200))), " "), maxDescription)
	return s, nil
}

// notYAML reports the characters that the parser refuses without saying where.
func notYAML(r rune) bool {
	return (unicode.IsControl(r) && !strings.ContainsRune("\t\n\u0085", r)) || r == 0xfffe || r == 0xffff
}

func findSkill(skills []skill, name string) (string, error) {
	for _, s := range skills {
		if strings.EqualFold(s.Name, name) {
			return tool.Redact(s.body), nil
		}
	}
	return "", wire.Errorf(wire.CodeNotFound, "there is no skill %.60q", name)
}
