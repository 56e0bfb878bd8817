package kernel

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cilium/ebpf/btf"
)

// layout finds the members of the running kernel's structs, whose places differ from build to build.
type layout struct {
	types *btf.Spec
	// err is the first member that was not found.
	err error
}

// offset returns the place of a member, such as "file.f_path".
func (l *layout) offset(member string) int32 {
	owner, name, _ := strings.Cut(member, ".")
	candidates, _ := l.types.AnyTypesByName(owner) // a driver may have a struct of the same name
	for _, candidate := range candidates {
		if offset, ok := find(candidate, name); ok {
			return offset
		}
	}
	l.err = cmp.Or(l.err, fmt.Errorf("this kernel has no %s", member))
	return 0
}

// find looks in nameless structs and unions too.
func find(t btf.Type, name string) (int32, bool) {
	var members []btf.Member
	switch t := btf.UnderlyingType(t).(type) {
	case *btf.Struct:
		members = t.Members
	case *btf.Union:
		members = t.Members
	}
	for _, m := range members {
		if m.Name == name {
			return int32(m.Offset.Bytes()), true
		} else if m.Name != "" {
			continue
		}
		if inner, ok := find(m.Type, name); ok {
			return int32(m.Offset.Bytes()) + inner, true
		}
	}
	return 0, false
}
