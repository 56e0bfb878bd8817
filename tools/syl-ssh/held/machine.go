package held

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/remote"
)

// Identify says which machine a connection leads to, for a request that needs the host's shell anyway.
var Identify = onHost("identify", wire.Read, func(_ *Keeper, c *tool.Call, conn *remote.Conn, _ *tool.None) (*remote.Machine, error) {
	err := conn.Describe(c)
	return new(conn.Machine()), err
})

// IdentifyIfAble is Identify for a request that can do without a shell.
var IdentifyIfAble = onHost("identify_if_able", wire.Read, func(_ *Keeper, c *tool.Call, conn *remote.Conn, _ *tool.None) (*remote.Machine, error) {
	err := conn.DescribeIfAble(c)
	return new(conn.Machine()), err
})

// IdentifyByKey runs nothing on the host, where any command may start a forced one.
var IdentifyByKey = onHost("identify_by_key", wire.Read, func(_ *Keeper, _ *tool.Call, conn *remote.Conn, _ *tool.None) (*remote.Machine, error) {
	return new(conn.Machine()), nil
})

// IdentifyShell says which machine the visible shell is on, as that printed before its first prompt.
var IdentifyShell = step("identify_shell", wire.Read, func(k *Keeper, c *tool.Call, a Access, _ *tool.None) (*remote.Machine, error) {
	shell, err := k.visibleShell(a)
	if err != nil {
		return nil, err
	}
	return new(shell.Machine(c)), nil
})
