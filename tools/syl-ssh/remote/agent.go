package remote

import (
	"io"
	"net"

	"golang.org/x/crypto/ssh"
)

// lendAgent serves ForwardAgent only while an approved command runs, as the connection is held long after.
func (c *Conn) lendAgent(opens <-chan ssh.NewChannel) {
	for open := range opens {
		if c.approved.Load() == 0 {
			_ = open.Reject(ssh.Prohibited, "no approved command is running")
			continue
		}
		go c.relayAgent(open)
	}
}

func (c *Conn) relayAgent(open ssh.NewChannel) {
	agent, err := net.Dial("unix", c.route.ForwardAgent)
	if err != nil {
		_ = open.Reject(ssh.ConnectionFailed, "the agent does not answer")
		return
	}
	defer agent.Close()
	ch, requests, err := open.Accept()
	if err != nil {
		return
	}
	defer ch.Close()
	go ssh.DiscardRequests(requests)
	go func() { _, _ = io.Copy(ch, agent) }()
	for request := make([]byte, 4<<10); ; {
		n, err := ch.Read(request)
		if err != nil || c.approved.Load() == 0 {
			return
		}
		if _, err := agent.Write(request[:n]); err != nil {
			return
		}
	}
}
