package held

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/visible"
)

// Launch is how the caller would start ssh.
type Launch struct {
	Dir string
	Env []string
}

func (k *Keeper) visibleShell(a Access) (*visible.Shell, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch {
	case k.shell == nil:
		return nil, wire.Errorf(wire.CodeNotFound, "no visible shell is open on %s", a.Route.Alias).WithHint("use shell_open")
	case k.shellKey != a.Route.Key:
		return nil, wire.Errorf(wire.CodeStale, "the visible shell was opened with other settings than %s now has", a.Route.Alias).
			WithHint("use shell_close, and open it again")
	}
	return k.shell, nil
}

// OpenShell opens the visible shell unless it is open, and waits for a prompt.
var OpenShell = step("shell_open", wire.Action, func(k *Keeper, c *tool.Call, a Access, l *Launch) (*visible.View, error) {
	shell, err := k.visibleShell(a)
	if wire.HasCode(err, wire.CodeStale) {
		return nil, err
	}
	if err != nil || shell.Ended(c) {
		if shell, err = k.replaceShell(c, a, l, shell); err != nil {
			return nil, err
		}
	}
	view, err := shell.AwaitLogin(c)
	if err != nil && shell.Ended(c) {
		c.Cleanup(k.closeShell())
	}
	return view, err
}).opening()

func (k *Keeper) replaceShell(c *tool.Call, a Access, l *Launch, old *visible.Shell) (*visible.Shell, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.shell != old {
		return nil, wire.Errorf(wire.CodeBusy, "another request is opening the visible shell")
	}
	k.shell = nil
	if old != nil {
		c.Cleanup(old.Close())
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	shell, err := visible.Open(c, "ssh-"+k.session.Name(), a.Route, l.Dir, l.Env, k.session.Touch)
	if err == nil {
		k.shell, k.shellKey = shell, a.Route.Key
		k.session.Establish()
	}
	return shell, err
}

// RunInShell types a command at the visible shell's prompt.
var RunInShell = step("shell_run", wire.Action, func(k *Keeper, c *tool.Call, a Access, command *string) (*visible.View, error) {
	shell, err := k.visibleShell(a)
	if err != nil {
		return nil, err
	}
	return shell.Run(c, *command, c.Dispatch)
})

// ReadShell returns the visible shell's screen.
var ReadShell = step("shell_read", wire.Read, func(k *Keeper, c *tool.Call, a Access, _ *tool.None) (*visible.View, error) {
	shell, err := k.visibleShell(a)
	if err != nil {
		return nil, err
	}
	return shell.Look(c)
})

// CloseShell ends the visible shell.
var CloseShell = step("shell_close", wire.Control, func(k *Keeper, _ *tool.Call, _ Access, _ *tool.None) (*tool.Closed, error) {
	k.mu.Lock()
	open := k.shell != nil
	k.mu.Unlock()
	return &tool.Closed{Closed: open}, k.closeShell()
})

func (k *Keeper) closeShell() error {
	k.mu.Lock()
	shell := k.shell
	k.shell = nil
	k.mu.Unlock()
	if shell == nil {
		return nil
	}
	return shell.Close()
}
