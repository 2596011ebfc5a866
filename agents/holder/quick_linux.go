package holder

import (
	"io"
	"syscall"
	"unsafe"
)

// The runtime wakes its monitor thread for the first ordinary system call after each sleep. That is a third of what a
// holder would spend on a token, so the three calls that a token needs are made raw.

// readQuickly is Read for a pipe.
func readQuickly(from stream, p []byte) (int, error) {
	raw, err := from.SyscallConn()
	if err != nil {
		return 0, err
	}
	n, err := rawCall(raw.Read, syscall.SYS_READ, p)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

// writeQuickly is Write for a file or socket. A raw call holds up the whole holder, so it is for small writes only.
func writeQuickly(to stream, p []byte) (int, error) {
	const small = 4 << 10
	raw, err := to.SyscallConn()
	if err != nil || len(p) > small {
		return to.Write(p)
	}
	n, err := rawCall(raw.Write, syscall.SYS_WRITE, p)
	if err != nil || n == len(p) {
		return n, err
	}
	rest, err := to.Write(p[n:])
	return n + rest, err
}

// rawCall makes a call on a descriptor, waiting in the runtime's poller for as long as it would block.
func rawCall(whenReady func(func(fd uintptr) bool) error, call uintptr, p []byte) (int, error) {
	var n uintptr
	var errno syscall.Errno
	err := whenReady(func(fd uintptr) bool {
		for errno = syscall.EINTR; errno == syscall.EINTR; {
			n, _, errno = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
		}
		return errno != syscall.EAGAIN
	})
	if err != nil {
		return 0, err
	} else if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
