package inject

import "golang.org/x/sys/unix"

type registers unix.PtraceRegs

// prepare sets the thread before its system call instruction.
func (r *registers) prepare(call Call, next uint64) {
	const instruction = 2
	r.finish(call, next-instruction, uint64(call.Number))
}

// finish sets the thread after its system call instruction.
func (r *registers) finish(call Call, next, result uint64) {
	r.Rdi, r.Rsi, r.Rdx, r.R10, r.R8, r.R9 = call.Args[0], call.Args[1], call.Args[2], call.Args[3],
		call.Args[4], call.Args[5]
	r.Rip, r.Rax = next, result
	r.Orig_rax = ^uint64(0) // or the kernel might restart the call
}

func (r *registers) result() uint64 { return r.Rax }
