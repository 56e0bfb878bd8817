package measure

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
)

// SSHD starts an sshd on loopback, and writes a config in which it is "bench". Its home is empty, so that
// no login script counts.
func SSHD(dir string) (stop func(), err error) {
	if os.Geteuid() == 0 {
		_ = os.MkdirAll("/run/sshd", 0o755)
	}
	for _, key := range []string{"id", "host"} {
		if _, err := Run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", dir+"/"+key); err != nil {
			return nil, err
		}
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	fill := strings.NewReplacer("DIR", dir, "PORT", fmt.Sprint(free.Addr().(*net.TCPAddr).Port))
	hostKey, err := os.ReadFile(dir + "/host.pub")
	err = errors.Join(err, free.Close(), os.Mkdir(dir+"/home", 0o700), os.WriteFile(dir+"/known", append([]byte("bench "), hostKey...), 0o600))
	for name, text := range map[string]string{
		"sshd_config": "ListenAddress 127.0.0.1:PORT\nHostKey DIR/host\nAuthorizedKeysFile DIR/id.pub\nStrictModes no\nUsePAM no\nPidFile none\n" +
			"PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\nSetEnv HOME=DIR/home\nSubsystem sftp internal-sftp -d DIR/home\n",
		"ssh_config": "Host bench\nHostName 127.0.0.1\nPort PORT\nHostKeyAlias bench\nIdentityFile DIR/id\nIdentityAgent none\n" +
			"UserKnownHostsFile DIR/known\nGlobalKnownHostsFile /dev/null\nUpdateHostKeys no\n",
	} {
		err = errors.Join(err, os.WriteFile(dir+"/"+name, []byte(fill.Replace(text)), 0o600))
	}
	sshd := exec.Command("/usr/sbin/sshd", "-D", "-e", "-f", dir+"/sshd_config")
	log, pipeErr := sshd.StderrPipe()
	if err = errors.Join(err, pipeErr); err == nil {
		err = sshd.Start()
	}
	if err != nil {
		return nil, err
	}
	stop = func() { _, _ = sshd.Process.Kill(), sshd.Wait() }
	if line, _ := bufio.NewReader(log).ReadString('\n'); !strings.Contains(line, "listening") {
		stop()
		return nil, fmt.Errorf("sshd said: %s", line)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return stop, nil
}
