package login

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/syl-tools/syl/lib/sys/ipc"
)

// ssh asks by running SSH_ASKPASS. That is this program under another name, which takes the question to the
// socket beside it. So an answer is in no file, argument or variable.
const askpassName, questionsName = "syl-askpass", "questions"

// questions passes those of an ssh process on to the person.
type questions struct {
	listener net.Listener
	// env is what ssh needs to bring them here.
	env        []string
	unanswered atomic.Bool
}

// serveQuestions calls giveUp when a question of the host has no answer, as ssh would go on to send empty ones.
func serveQuestions(folder string, ask Ask, giveUp func()) (*questions, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	program := filepath.Join(folder, askpassName)
	if err := os.Symlink(self, program); err != nil {
		return nil, err
	}
	q := &questions{env: []string{"SSH_ASKPASS=" + program, "SSH_ASKPASS_REQUIRE=force"}}
	if q.listener, err = ipc.Listen(filepath.Join(folder, questionsName)); err != nil {
		return nil, err
	}
	go func() {
		for conn, err := q.listener.Accept(); err == nil; conn, err = q.listener.Accept() {
			question, _ := io.ReadAll(io.LimitReader(conn, maxComplaint))
			if answer, err := ask(string(question), false); err == nil {
				_, _ = fmt.Fprintln(conn, answer)
			} else if q.unanswered.Store(true); !strings.HasPrefix(string(question), "Enter passphrase for") {
				giveUp()
			}
			_ = conn.Close()
		}
	}()
	return q, nil
}

func (q *questions) close() { _ = q.listener.Close() }

// Askpass returns at once, unless this process was started as the SSH_ASKPASS of a login.
func Askpass() {
	if filepath.Base(os.Args[0]) != askpassName || len(os.Args) < 2 {
		return
	}
	if os.Getenv("SSH_ASKPASS_PROMPT") == "none" {
		os.Exit(0) // a notice, such as to touch a security key
	}
	conn, err := ipc.Dial(filepath.Join(filepath.Dir(os.Args[0]), questionsName))
	if err != nil {
		os.Exit(1)
	}
	_, _ = io.WriteString(conn, os.Args[1])
	_ = conn.CloseWrite()
	if n, err := io.Copy(os.Stdout, conn); n == 0 || err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}
