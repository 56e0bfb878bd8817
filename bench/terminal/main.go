// Command terminal compares syl-tmux with the tmux command line, each driving its own bash.
package main

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/syl-tools/syl/bench/internal/measure"
)

const rounds = 500

func main() { measure.Main(run) }

func run(b *measure.Bench) error {
	program, err := exec.LookPath("tmux")
	if err != nil {
		return err
	}
	tmux := func(args ...string) error {
		_, err := measure.Run(program, append([]string{"-S", b.Dir + "/peer", "-f", "/dev/null"}, args...)...)
		return err
	}
	if err := tmux("new-session", "-d", "-x", "80", "-y", "24", "bash", "--norc"); err != nil {
		return err
	}
	defer func() { _ = tmux("kill-server") }()
	syl, err := measure.Start("syl-tmux")
	if err != nil {
		return err
	}
	defer syl.Close()
	if _, err := syl.Do(`{"op":"open","argv":["bash","--norc"]}`); err != nil {
		return err
	}

	// Only syl waits for the command's output: the peer's capture may well be from before it.
	n := 1000
	err = b.Compare("streamed send with until, against send-keys and capture-pane", 0.2, rounds, func() error {
		n++
		answer := fmt.Sprintf("=%d=", 2*n)
		result, err := syl.Do(fmt.Sprintf(`{"op":"send","text":"echo =$((2*%d))=","keys":["Enter"],"until":%q}`, n, answer))
		if err == nil && !strings.Contains(result.Text, answer) {
			return fmt.Errorf("the screen lacks %s:\n%s", answer, result.Text)
		}
		return err
	}, func() error {
		if err := tmux("send-keys", fmt.Sprintf("echo =$((2*%d))=", n), "Enter"); err != nil {
			return err
		}
		return tmux("capture-pane", "-p")
	})
	if err != nil {
		return err
	}
	return b.Compare("one-shot capture, against capture-pane", 3, rounds, func() error {
		_, err := measure.Run("syl-tmux", "capture")
		return err
	}, func() error { return tmux("capture-pane", "-p") })
}
