package inject

import "golang.org/x/sys/unix"

type registers unix.PtraceRegs

// prepare sets the thread before its system call instruction.
func (r *registers) prepare(call Call, next uint64) {
	const instruction = 4
	r.finish(call, next-instruction, call.Args[0])
}

// finish sets the thread after its system call instruction.
func (r *registers) finish(call Call, next, result uint64) {
	copy(r.Regs[:], call.Args[:])
	r.Pc, r.Regs[0], r.Regs[8] = next, result, uint64(call.Number)
}

func (r *registers) result() uint64 { return r.Regs[0] }
