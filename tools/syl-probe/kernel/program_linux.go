package kernel

import (
	"fmt"

	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"
)

const (
	// maxDepth is how many folders and mounts of a path are followed.
	maxDepth = 128
	// maxNames bounds a record's names. It is a power of two, so that a mask proves the bound to the verifier.
	maxNames    = 16 << 10
	scratchSize = atNames + maxNames + unix.PathMax
	// noWakeup leaves the reader asleep. It comes by the clock, and a busy build does not pay for a switch each time.
	noWakeup = 1
)

// The registers that calls keep, and the places on the stack.
const (
	record, context, cursor, count = asm.R6, asm.R7, asm.R8, asm.R9

	atTemporary, atMount, atLimit = -8, -16, -24
	atRecord                      = atLimit - connectSize
)

// program is eBPF as it is assembled.
type program struct {
	*layout
	maps
	code asm.Instructions
}

func (p *program) add(instructions ...asm.Instruction) { p.code = append(p.code, instructions...) }

// label names the next instruction.
func (p *program) label(name string) { p.add(asm.Mov.Imm(asm.R0, 0).WithSymbol(name)) }

// copyTo copies bytes of the kernel's, at an offset from a register, to a place. If that fails they are zero.
func (p *program) copyTo(base asm.Register, at, size int32, from asm.Register, offset int32) {
	p.add(asm.Mov.Reg(asm.R3, from), asm.Add.Imm(asm.R3, offset), asm.Mov.Reg(asm.R1, base), asm.Add.Imm(asm.R1, at),
		asm.Mov.Imm(asm.R2, size), asm.FnProbeReadKernel.Call())
}

// load reads a pointer of the kernel's, at an offset from a register.
func (p *program) load(to, from asm.Register, offset int32) {
	p.copyTo(asm.RFP, atTemporary, 8, from, offset)
	p.add(asm.LoadMem(to, asm.RFP, atTemporary, asm.DWord))
}

// lookUp puts the only value of an array in R0.
func (p *program) lookUp(array int) {
	p.add(asm.StoreImm(asm.RFP, atTemporary, 0, asm.Word), asm.LoadMapPtr(asm.R1, array), asm.Mov.Reg(asm.R2, asm.RFP), asm.Add.Imm(asm.R2, atTemporary),
		asm.FnMapLookupElem.Call(), asm.JEq.Imm(asm.R0, 0, "end"))
}

func (p *program) header(kind int64) {
	p.add(asm.StoreImm(record, atKind, kind, asm.Word), asm.FnKtimeGetNs.Call(), asm.StoreMem(record, atTime, asm.R0, asm.DWord),
		asm.FnGetCurrentUidGid.Call(), asm.StoreMem(record, atUID, asm.R0, asm.Word), asm.FnGetCurrentTask.Call(), asm.Mov.Reg(cursor, asm.R0))
	pid, parent := p.offset("task_struct.tgid"), p.offset("task_struct.real_parent")
	for i := range int32(maxLineage) { // the first task is its own parent
		p.copyTo(record, atLineage+4*i, 4, cursor, pid)
		p.load(cursor, cursor, parent)
	}
}

// submit sends the record, whose size is in R3, or counts it as dropped. It ends the program with a verdict.
func (p *program) submit(verdict int32) asm.Instructions {
	p.add(asm.LoadMapPtr(asm.R1, p.ring.FD()), asm.Mov.Reg(asm.R2, record), asm.Mov.Imm(asm.R4, noWakeup), asm.FnRingbufOutput.Call(), asm.JEq.Imm(asm.R0, 0, "end"))
	p.lookUp(p.drops.FD())
	p.add(asm.Mov.Imm(asm.R1, 1), asm.StoreXAdd(asm.R0, asm.R1, asm.DWord), asm.Mov.Imm(asm.R0, verdict).WithSymbol("end"), asm.Return())
	return p.code
}

// nextName points R1 at the end of the names, and leaves their length in R0. That is kept in the record and
// not in a register, or the verifier would follow each of its values through the loops.
func (p *program) nextName() {
	p.add(asm.LoadMem(asm.R0, record, atLength, asm.DWord), asm.And.Imm(asm.R0, maxNames-1),
		asm.Mov.Reg(asm.R1, record), asm.Add.Imm(asm.R1, atNames), asm.Add.Reg(asm.R1, asm.R0))
}

// lengthen counts R0 more bytes of names.
func (p *program) lengthen() {
	p.add(asm.LoadMem(asm.R1, record, atLength, asm.DWord), asm.Add.Reg(asm.R1, asm.R0), asm.StoreMem(record, atLength, asm.R1, asm.DWord))
}

// appendName appends the kernel's string at R3. Without one it goes to a label.
func (p *program) appendName(limit int32, failed string) {
	p.nextName()
	p.add(asm.Mov.Imm(asm.R2, limit), asm.FnProbeReadKernelStr.Call(), asm.JSLE.Imm(asm.R0, 1, failed))
	p.lengthen()
}

// appendPath appends the struct path at an offset from the cursor. The kernel's own helper for that is not
// allowed in a tracepoint, so it climbs the folders, and from the top of each mount to where that is mounted.
func (p *program) appendPath(name string, offset int32) {
	label := func(part string) string { return fmt.Sprint(name, ".", part) }
	inMount := p.offset("mount.mnt")
	p.load(asm.R0, cursor, offset+p.offset("path.mnt"))
	p.add(asm.Sub.Imm(asm.R0, inMount), asm.StoreMem(asm.RFP, atMount, asm.R0, asm.DWord))
	p.load(cursor, cursor, offset+p.offset("path.dentry"))
	p.add(asm.Mov.Imm(count, 0), asm.LoadMem(asm.R0, record, atLength, asm.DWord), asm.Add.Imm(asm.R0, unix.PathMax), asm.StoreMem(asm.RFP, atLimit, asm.R0, asm.DWord))
	ofMount := func(offset int32) {
		p.add(asm.LoadMem(asm.R0, asm.RFP, atMount, asm.DWord))
		p.load(asm.R0, asm.R0, offset)
	}

	p.label(label("loop"))
	p.add(asm.Add.Imm(count, 1), asm.JGT.Imm(count, maxDepth, label("clipped")))
	ofMount(inMount + p.offset("vfsmount.mnt_root"))
	p.add(asm.JEq.Reg(asm.R0, cursor, label("mount")))
	p.add(asm.LoadMem(asm.R0, record, atLength, asm.DWord), asm.LoadMem(asm.R1, asm.RFP, atLimit, asm.DWord), asm.JGT.Reg(asm.R0, asm.R1, label("clipped")))
	p.load(asm.R3, cursor, p.offset("dentry.d_name")+p.offset("qstr.name"))
	p.appendName(unix.NAME_MAX+1, label("clipped"))
	p.load(asm.R0, cursor, p.offset("dentry.d_parent"))
	p.add(asm.JEq.Reg(asm.R0, cursor, label("whole")), asm.Mov.Reg(cursor, asm.R0), asm.Ja.Label(label("loop"))) // a memfd is in no folder

	p.label(label("mount"))
	ofMount(p.offset("mount.mnt_mountpoint"))
	p.add(asm.Mov.Reg(cursor, asm.R0))
	ofMount(p.offset("mount.mnt_parent"))
	p.add(asm.LoadMem(asm.R1, asm.RFP, atMount, asm.DWord), asm.JEq.Reg(asm.R0, asm.R1, label("whole")),
		asm.StoreMem(asm.RFP, atMount, asm.R0, asm.DWord), asm.Ja.Label(label("loop")))

	for _, end := range [][2]string{{"whole", wholePath}, {"clipped", clippedPath}} {
		p.label(label(end[0]))
		p.nextName()
		for i, char := range end[1] + "\x00" {
			p.add(asm.StoreImm(asm.R1, int16(i), int64(char), asm.Byte))
		}
		p.add(asm.Mov.Imm(asm.R0, int32(len(end[1])+1)))
		p.lengthen()
		p.add(asm.Ja.Label(label("done")))
	}
	p.label(label("done"))
}

// exec is for the tracepoint sched_process_exec, which the whole machine passes after each exec that worked.
func (p *program) exec() asm.Instructions {
	const binprm = 2 * 8 // its third argument
	p.add(asm.Mov.Reg(context, asm.R1), asm.LoadMapPtr(asm.R1, p.group.FD()), asm.Mov.Imm(asm.R2, 0), asm.FnCurrentTaskUnderCgroup.Call(), asm.JNE.Imm(asm.R0, 1, "end"))
	p.lookUp(p.scratch.FD())
	p.add(asm.Mov.Reg(record, asm.R0), asm.Mov.Imm(asm.R0, 0), asm.StoreMem(record, atLength, asm.R0, asm.DWord), asm.LoadMem(context, context, binprm, asm.DWord))
	p.header(kindExec)
	p.load(asm.R3, context, p.offset("linux_binprm.filename"))
	p.appendName(unix.PathMax, "submit")
	p.load(cursor, context, p.offset("linux_binprm.file"))
	p.appendPath("binary", p.offset("file.f_path"))
	p.add(asm.LoadMem(asm.R0, record, atNames, asm.Byte), asm.JEq.Imm(asm.R0, '/', "submit"), asm.FnGetCurrentTask.Call())
	p.load(cursor, asm.R0, p.offset("task_struct.fs"))
	p.appendPath("folder", p.offset("fs_struct.pwd"))
	p.label("submit")
	p.add(asm.LoadMem(asm.R3, record, atLength, asm.DWord), asm.And.Imm(asm.R3, maxNames-1), asm.Add.Imm(asm.R3, atNames))
	return p.submit(0)
}

// connect is for a cgroup's hook, which its sockets pass before each connect. It allows them all.
func (p *program) connect(kind int64) asm.Instructions {
	const userIP4, userIP6, userPort, protocol = 4, 8, 24, 36 // in struct bpf_sock_addr, which never changes
	p.add(asm.Mov.Reg(context, asm.R1), asm.Mov.Reg(record, asm.RFP), asm.Add.Imm(record, atRecord))
	p.header(kind)
	move := func(to, from int16, size asm.Size) {
		p.add(asm.LoadMem(asm.R0, context, from, asm.Word), asm.StoreMem(record, to, asm.R0, size))
	}
	for at := int16(0); at < 16; at += 4 {
		if kind == kindConnect4 {
			move(atAddress+at, userIP4, asm.Word)
		} else {
			move(atAddress+at, userIP6+at, asm.Word)
		}
	}
	p.add(asm.StoreImm(record, atPort, 0, asm.Word))
	move(atPort, userPort, asm.Half)
	move(atProtocol, protocol, asm.Word)
	p.add(asm.Mov.Imm(asm.R3, connectSize))
	return p.submit(1)
}
