package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/joho/godotenv"

	"github.com/syl-tools/syl/lib/wire"
)

const maxFile = 1 << 20

// ReadText reads a file that a user wrote, without its BOM and with LF line ends. A missing file
// reads as empty.
func ReadText(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err == nil && info.Size() > maxFile {
		return "", wire.Errorf(wire.CodeTooLarge, "%s is over 1 MiB", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", wire.Errorf(wire.CodeInvalid, "%s is not UTF-8 text", path).WithHint("save it as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

// EnvFile returns the variables of the env file, read once.
var EnvFile = sync.OnceValues(func() (map[string]string, error) {
	return readEnv(filepath.Join(Dir(), "env"))
})

// readEnv parses a line at a time: the parser's own errors have no line number, and quote the
// file, which holds keys.
func readEnv(path string) (map[string]string, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	vars := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		parsed, err := godotenv.Unmarshal(line)
		_, nameless := parsed[""]
		if err != nil || nameless {
			return nil, wire.Errorf(wire.CodeInvalid, "%s:%d: not NAME=VALUE on one line, with any quotes closed", path, i+1)
		}
		for name, value := range parsed {
			vars[strings.ToUpper(name)] = value
		}
	}
	return vars, nil
}

// Get returns a setting from the process environment, else from the env file. A broken env file
// sets nothing; callers report it through EnvFile.
func Get(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	vars, _ := EnvFile()
	return vars[name]
}

// Gate returns an error unless the gate is open. The env file cannot open one.
func Gate(name string) error {
	if os.Getenv(name) == "1" {
		return nil
	}
	return wire.Errorf(wire.CodeDenied, "this needs %s=1", name).WithHint(
		"the operator sets it in the process environment; for syl-mcp it is %s",
		strings.Replace(name, "SYL_", "SYL_MCP_", 1))
}

// CheckName refuses a session, run or lease name that could not safely name a file.
func CheckName(what, name string) error {
	const limit = 128
	bad := strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("._-@:+", r)
	})
	if bad || name == "" || len(name) > limit || name[0] == '.' {
		return &wire.Error{
			Code:    wire.CodeInvalid,
			Message: fmt.Sprintf("%.140q is not a %s name", name, what),
			Hint:    fmt.Sprintf("use up to %d letters, digits and ._-@:+, not starting with a dot", limit),
		}
	}
	return nil
}
