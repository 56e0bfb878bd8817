package layout_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// linuxOnly matches the packages that have no meaning on another system, and the stand-ins that only tests use.
var linuxOnly = regexp.MustCompile(`^(lib/sandbox$|tools/syl-sandbox/|tools/syl-probe|tools/internal/\w+test$)|/(wayland|uinput)$`)

var (
	// inSys matches what lib/sys does for everyone.
	inSys = regexp.MustCompile(`^(net\.(Dial|Listen)Unix|(syscall|unix)\.(Flock|FcntlFlock|Socketpair|Kill|SIG[A-Z]+|Ioctl[GS]et(Termios|Winsize))|os\.FindProcess)$`)
	// portable matches the error numbers and the flags for opening a file, which every system has.
	portable = regexp.MustCompile(`^syscall\.(Errno|E[A-Z]+|O_[A-Z]+)$`)
	// processTable matches the paths of /proc that describe other processes.
	processTable = regexp.MustCompile(`^"/proc(/?"|/\[|/%d/[^f])`)
	sysImports   = []string{`"os/signal"`, `"golang.org/x/term"`, `"github.com/creack/pty"`}
)

// Processes, local sockets, locks and terminals are reached through lib/sys. Any other call that needs Linux
// is in a file that says so in its name.
func TestTheSystemIsBehindLibSys(t *testing.T) {
	for _, p := range packages(t) {
		if strings.HasPrefix(p.ImportPath, "lib/sys") || strings.HasPrefix(p.ImportPath, "bench/") || linuxOnly.MatchString(p.ImportPath) {
			continue
		}
		for _, name := range p.GoFiles {
			for _, use := range systemUses(t, filepath.Join(p.Dir, name), nil) {
				t.Errorf("%s/%s uses %s, but only lib/sys reaches the system", p.ImportPath, name, use)
			}
		}
	}
}

func TestSystemUsesAreFound(t *testing.T) {
	const source = `package p
		import "os/signal"
		func f() {
			net.Dial("unix", "a"); net.Dial("tcp", "b"); unix.Flock(0, 0); unix.MemfdCreate(""); _ = syscall.ENOENT
			os.ReadFile("/proc/" + pid); os.ReadFile("/proc/meminfo"); strings.HasPrefix(path, "/proc/")
		}`
	for name, want := range map[string]string{
		"a.go":       `"os/signal" net.Dial("unix") unix.Flock unix.MemfdCreate "/proc/" "/proc/meminfo"`,
		"a_linux.go": `"os/signal" net.Dial("unix") unix.Flock "/proc/"`,
	} {
		if got := strings.Join(systemUses(t, name, source), " "); got != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
}

// systemUses lists what a file does that belongs in lib/sys. It reads the file if source is nil.
func systemUses(t *testing.T, path string, source any) (uses []string) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	forLinux := strings.HasSuffix(path, "_linux.go")
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			called := types.ExprString(node.Fun)
			opens := strings.Contains(called, ".Dial") || strings.Contains(called, ".Listen")
			if opens && slices.ContainsFunc(node.Args, func(arg ast.Expr) bool { return types.ExprString(arg) == `"unix"` }) {
				uses = append(uses, called+`("unix")`)
			}
			return called != "strings.HasPrefix" // to compare a path is not to read it
		case *ast.SelectorExpr:
			name := types.ExprString(node)
			isSystem := strings.HasPrefix(name, "syscall.") || strings.HasPrefix(name, "unix.")
			if inSys.MatchString(name) || (isSystem && !forLinux && !portable.MatchString(name)) {
				uses = append(uses, name)
			}
		case *ast.BasicLit:
			text := node.Value
			if slices.Contains(sysImports, text) || processTable.MatchString(text) || (!forLinux && strings.HasPrefix(text, `"/proc/`)) {
				uses = append(uses, text)
			}
		}
		return true
	})
	return uses
}
