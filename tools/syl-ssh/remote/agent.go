package remote

import (
	"io"
	"net"

	"golang.org/x/crypto/ssh"

	"github.com/syl-tools/syl/lib/sys/ipc"
)

// lendAgent serves ForwardAgent only while an approved command runs, as the connection is held long after.
func (c *Conn) lendAgent(opens <-chan ssh.NewChannel) {
	for open := range opens {
		if c.approved.Load() == 0 {
			_ = open.Reject(ssh.Prohibited, "no approved command is running")
			continue
		}
		if ch, requests, err := open.Accept(); err == nil {
			go ssh.DiscardRequests(requests)
			go c.relayAgent(ch)
		}
	}
}

// lendAgentToOpenSSH is lendAgent for an ssh process, which takes the listener for the agent.
func (c *Conn) lendAgentToOpenSSH(listener net.Listener) {
	for asker, err := listener.Accept(); err == nil; asker, err = listener.Accept() {
		go c.relayAgent(asker)
	}
}

func (c *Conn) relayAgent(asker io.ReadWriteCloser) {
	defer asker.Close()
	agent, err := ipc.Dial(c.route.ForwardAgent)
	if err != nil {
		return
	}
	defer agent.Close()
	go func() { _, _ = io.Copy(asker, agent) }()
	for request := make([]byte, 4<<10); ; {
		n, err := asker.Read(request)
		if err != nil || c.approved.Load() == 0 {
			return
		}
		if _, err := agent.Write(request[:n]); err != nil {
			return
		}
	}
}
