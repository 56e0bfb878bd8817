package control

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"syscall"

	"github.com/syl-tools/syl/lib/internal/config"
	"github.com/syl-tools/syl/lib/internal/policy"
	"github.com/syl-tools/syl/lib/sys/atomicfile"
	"github.com/syl-tools/syl/lib/sys/dirs"
)

// CheckSetup returns the fault in the folders, the env file or the policy that would stop every action.
// Idle describes the policy's op patterns that match none of ruleNames.
func CheckSetup(ruleNames []string) (idle []string, err error) {
	_, envErr := config.EnvFile()
	stateErr := cmp.Or(checkWritable(dirs.State(), "ledger"), checkWritable(dirs.State(), ""), checkWritable(dirs.Runtime(), ""))
	rules, err := policy.Load(dirs.Config())
	if err = cmp.Or(envErr, stateErr, err); err != nil {
		return nil, err
	}
	return rules.Idle(ruleNames), nil
}

// CheckFolders returns an error if a process without the XDG variables would find another policy or ledger.
func CheckFolders() error { return dirs.CheckShared() }

// checkWritable proves that a file can be written in the private folder root/sub. It leaves none there.
func checkWritable(root, sub string) error {
	dir, err := dirs.Private(root, sub)
	if err != nil {
		return err
	}
	f, err := atomicfile.Open(filepath.Join(dir, "trial"), 0o600)
	if err == nil {
		const block = 4096 // a smaller file may need no room of its own
		err = f.WriteAll(make([]byte, block), func() error { return nil })
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return dirs.Unusable(fmt.Errorf("nothing can be written in %s: %w", dir, errno))
	}
	return err
}
