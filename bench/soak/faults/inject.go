package faults

import (
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"
)

// kind is what is done, and to what.
type kind string

const (
	killCaller      kind = "kill-caller"
	killKeeper      kind = "kill-keeper"
	killDriven      kind = "kill-driven"
	stopCaller      kind = "stop-caller"
	stopKeeper      kind = "stop-keeper"
	stopDriven      kind = "stop-driven"
	fullState       kind = "full-state"
	fullRuntime     kind = "full-runtime"
	fullWorkspace   kind = "full-workspace"
	deleteState     kind = "delete-state"
	deleteRuntime   kind = "delete-runtime"
	deleteWorkspace kind = "delete-workspace"
	cutConnection   kind = "cut-connection"
)

var kinds = []kind{
	killCaller, killKeeper, killDriven, stopCaller, stopKeeper, stopDriven,
	fullState, fullRuntime, fullWorkspace, deleteState, deleteRuntime, deleteWorkspace, cutConnection,
}

func (k kind) verb() string {
	verb, _, _ := strings.Cut(string(k), "-")
	return verb
}

func (k kind) target() string {
	_, target, _ := strings.Cut(string(k), "-")
	return target
}

// losesInput reports whether the fault can end a program that has been given input and has not yet
// recorded it. An action that waits for no answer promises only the delivery, so no witness could judge it.
func (k kind) losesInput() bool {
	return k == killCaller || k == killKeeper || k == killDriven || k == deleteRuntime || k == fullRuntime
}

// fault is ready to strike.
type fault struct {
	// strike returns errNoVictim if there is nothing to hit at this moment.
	strike func() error
	lift   func() error
	// victim names the process that was hit.
	victim string
}

var errNoVictim = errors.New("there is no process to hit")

func nothing() error { return nil }

// arm does ahead whatever would delay the strike. The caller may not have started yet.
func (l *lane) arm(p plan, acting func() *caller) *fault {
	disk := disk(p.kind.target())
	switch p.kind.verb() {
	case "kill":
		return l.signal(p, acting, syscall.SIGKILL)
	case "stop":
		return l.signal(p, acting, syscall.SIGSTOP)
	case "full":
		return &fault{strike: disk.fill, lift: disk.free}
	case "delete":
		if disk == workspace {
			return &fault{strike: l.deleteWorkspace, lift: l.makeWorkspace}
		}
		return &fault{strike: disk.deleteFolder, lift: nothing}
	}
	cut := func() error {
		for _, proxy := range l.proxies {
			proxy.cut(p.outlast)
		}
		return nil
	}
	return &fault{strike: cut, lift: func() error {
		for _, proxy := range l.proxies {
			proxy.mend()
		}
		return nil
	}}
}

func (l *lane) signal(p plan, acting func() *caller, signal syscall.Signal) *fault {
	find := func() []process {
		all := processes()
		switch p.kind.target() {
		case "keeper":
			return keepers(all)
		case "driven":
			return slices.DeleteFunc(all, func(q process) bool { return !l.drives(q) })
		}
		return nil
	}
	candidates := find()
	f := &fault{lift: nothing}
	f.strike = func() error {
		if p.kind.target() == "caller" {
			candidates = []process{{pid: acting().cmd.Process.Pid, name: "the caller"}}
		} else if len(candidates) == 0 {
			candidates = find()
		}
		if len(candidates) == 0 {
			return errNoVictim
		}
		victim := candidates[p.victim%len(candidates)]
		candidates = nil
		if syscall.Kill(victim.pid, signal) != nil {
			return errNoVictim
		}
		f.victim = victim.name
		f.lift = func() error {
			if signal == syscall.SIGSTOP {
				_ = syscall.Kill(victim.pid, syscall.SIGCONT) // syl may have ended it
			} else {
				eventually(func() bool { _, alive := inspect(victim.pid); return !alive })
			}
			return nil
		}
		return nil
	}
	return f
}

// deleteWorkspace unlinks each file by moving it aside, where the witness can still read it.
func (l *lane) deleteWorkspace() error {
	for {
		entries, err := os.ReadDir(workspace.folder())
		if err != nil {
			return err
		}
		for _, entry := range entries {
			l.witness.rescue(workspace.folder() + "/" + entry.Name())
		}
		if err := os.Remove(workspace.folder()); !errors.Is(err, syscall.ENOTEMPTY) {
			return err
		}
	}
}

func (l *lane) makeWorkspace() error {
	return errors.Join(os.Mkdir(workspace.folder(), 0o755), os.WriteFile(workspaceLog, []byte("END\n"), 0o644))
}
