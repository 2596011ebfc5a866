package holder

import (
	"net"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

func bootID() (string, error) { return unix.Sysctl("kern.bootsessionuuid") }

// adoptOrphans does nothing: macOS has no subreaper, so orphans are found by their marker.
func adoptOrphans() error { return nil }

func inspect(pid int) (processInfo, error) {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return processInfo{}, err
	}
	return describe(row), nil
}

func describe(row *unix.KinfoProc) processInfo {
	const zombie = 5 // SZOMB in sys/proc.h
	return processInfo{
		process: process{PID: int(row.Proc.P_pid), Start: uint64(row.Proc.P_starttime.Nano())},
		parent:  int(row.Eproc.Ppid),
		zombie:  row.Proc.P_stat == zombie,
	}
}

func processes() []processInfo {
	rows, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]processInfo, len(rows))
	for i := range rows {
		table[i] = describe(&rows[i])
	}
	return table
}

// environment returns what a process was started with, or nothing if the caller may not read it.
func environment(pid int) []string {
	// The block holds argc, the program's path, padding, the arguments and then the environment.
	block, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(block) < 4 {
		return nil
	}
	argc := int(block[0]) | int(block[1])<<8 | int(block[2])<<16
	_, rest, _ := strings.Cut(string(block[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[min(argc, len(words)):]
}

// dial connects through a short-lived link to a long dir, since a socket's path is limited to about 100 bytes.
func dial(dir string) (net.Conn, error) {
	path := filepath.Join(dir, socketFile)
	if len(path) < len(unix.RawSockaddrUnix{}.Path) {
		return net.Dial("unix", path)
	}
	short, err := os.MkdirTemp("/tmp", "perch")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(short)
	link := filepath.Join(short, socketFile)
	if err := os.Symlink(path, link); err != nil {
		return nil, err
	}
	return net.Dial("unix", link)
}

func readQuickly(from stream, p []byte) (int, error) { return from.Read(p) }

func writeQuickly(to stream, p []byte) (int, error) { return to.Write(p) }
