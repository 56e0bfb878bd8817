// Command ssh compares syl-ssh with OpenSSH's ssh and sftp, against one sshd on loopback.
package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/syl-tools/syl/bench/internal/measure"
)

const (
	fileSize = 500_000_000
	// burst is a run of commands with no pause, in which the shell that syl-ssh starts ahead saves nothing.
	burst = 20
)

type bench struct {
	*measure.Bench
	config string
}

func main() {
	measure.Main(func(m *measure.Bench) error {
		b := bench{m, m.Dir + "/ssh_config"}
		stop, err := measure.SSHD(b.Dir)
		if err != nil {
			return err
		}
		defer stop()
		if err := os.Setenv("SYL_SSH_CONFIG", b.config); err != nil {
			return err
		}
		return errors.Join(b.streamed(), b.cold(), b.transfers())
	})
}

func (b bench) ssh(args ...string) (string, error) {
	return measure.Run("ssh", append([]string{"-F", b.config}, args...)...)
}

func answered(out string, err error) error {
	if err == nil && !strings.Contains(out, "hello") {
		return fmt.Errorf("the answer was %q", out)
	}
	return err
}

func times(n int, do func() error) func() error {
	return func() (err error) {
		for i := 0; i < n && err == nil; i++ {
			err = do()
		}
		return err
	}
}

func (b bench) streamed() error {
	socket := b.Dir + "/master"
	if _, err := b.ssh("-S", socket, "-o", "ControlMaster=yes", "-o", "ControlPersist=60", "bench", "true"); err != nil {
		return err
	}
	defer func() { _, _ = b.ssh("-S", socket, "-O", "exit", "bench") }()
	syl, err := measure.Start("syl-ssh", "--yes")
	if err != nil {
		return err
	}
	defer syl.Close()
	ours := func(command string) func() error {
		return func() error {
			result, err := syl.Do(fmt.Sprintf(`{"op":"run","host":"bench","command":%q}`, command))
			return answered(string(result.Fields), err)
		}
	}
	peer := func(command string) func() error {
		return func() error { return answered(b.ssh("-S", socket, "bench", command)) }
	}
	const read, write = "echo hello", "echo line >>~/record; echo hello"
	return errors.Join(
		b.Compare("streamed read, against ssh with ControlMaster", 0.5, 300, ours(read), peer(read)),
		b.Compare("streamed write with its intent synced, against the same", 0.5, 300, ours(write), peer(write)),
		b.Compare(fmt.Sprint(burst, " streamed reads back to back, against the same"), 0.5, 20, times(burst, ours(read)), times(burst, peer(read))))
}

func (b bench) cold() error {
	all, err := measure.Alternate(30,
		func() error { return answered(measure.Run("syl-ssh", "run", "bench", "echo hello")) },
		func() error {
			_, err := measure.Run("syl-ssh", "close", "bench")
			return err
		},
		func() error { return answered(b.ssh("bench", "echo hello")) })
	if err == nil {
		b.Ratio("cold command, against cold ssh", 0.7, all[0], all[2])
	}
	return err
}

func (b bench) transfers() error {
	source, target := b.Dir+"/source", b.Dir+"/target"
	file, err := os.Create(source)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, rand.Reader, fileSize)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	defer func() { _, _ = measure.Run("syl-ssh", "close", "bench") }()
	check := func() error {
		_, err := measure.Run("cmp", source, target)
		return errors.Join(err, os.Remove(target))
	}
	var peak int64
	for _, op := range []string{"put", "get"} {
		batch := b.Dir + "/batch"
		if err := os.WriteFile(batch, fmt.Appendf(nil, "%s %s %s\n", op, source, target), 0o600); err != nil {
			return err
		}
		// Both log in each time, and sftp is given the cipher that syl-ssh picks, which is faster than its own choice.
		all, err := measure.Alternate(5, func() error {
			_, err := measure.Run("syl-ssh", op, "--yes", "bench", source, target)
			return err
		}, func() error {
			used, err := keeperPeak()
			peak = max(peak, used)
			_, closing := measure.Run("syl-ssh", "close", "bench")
			return errors.Join(err, closing, check())
		}, func() error {
			_, err := measure.Run("sftp", "-F", b.config, "-c", "aes128-gcm@openssh.com", "-b", batch, "bench")
			return err
		}, check)
		if err != nil {
			return err
		}
		b.Ratio(op+" of 500 MB, against sftp", 1.2, all[0], all[2])
	}
	b.Report("the keeper's peak memory in those transfers", peak < fileSize/10, fmt.Sprintf("%d MB (under a tenth of the file)", peak/1e6))
	return nil
}

// keeperPeak is the most memory, in bytes, that the one open session's keeper has held.
func keeperPeak() (int64, error) {
	syl, err := measure.Start("syl-ssh")
	if err != nil {
		return 0, err
	}
	defer syl.Close()
	var listed struct {
		Sessions []struct {
			Keeper int `json:"keeper_pid"`
		}
	}
	result, err := syl.Do(`{"op":"sessions"}`)
	if err = errors.Join(err, result.Decode(&listed)); err != nil || len(listed.Sessions) != 1 {
		return 0, errors.Join(err, fmt.Errorf("the sessions are %s", result.Fields))
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", listed.Sessions[0].Keeper))
	if err != nil {
		return 0, err
	}
	var kilobytes int64
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(line, &kilobytes)
	return kilobytes << 10, err
}
