package holder

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func bootID() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id)), err
}

// adoptOrphans makes the caller the parent of every descendant that loses its own.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func inspect(pid int) (processInfo, error) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return processInfo{}, err
	}
	// The fields follow the command's name, which may itself hold spaces and brackets.
	const state, parent, threads, start = 0, 1, 17, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= start {
		return processInfo{}, fmt.Errorf("the status of process %d is incomplete", pid)
	}
	info := processInfo{process: process{PID: pid}}
	// The first thread shows as a zombie while the others still run.
	info.zombie = fields[state] == "X" || fields[state] == "Z" && fields[threads] == "1"
	if info.parent, err = strconv.Atoi(fields[parent]); err != nil {
		return processInfo{}, err
	}
	info.Start, err = strconv.ParseUint(fields[start], 10, 64)
	return info, err
}

func processes() []processInfo {
	var table []processInfo
	for _, pid := range numberedEntries("/proc") {
		if info, err := inspect(pid); err == nil {
			table = append(table, info)
		}
	}
	return table
}

// environment returns what a process was started with, or nothing if the caller may not read it.
func environment(pid int) []string {
	env, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return strings.Split(string(env), "\x00")
}

// dial connects through a descriptor of dir, since a socket's path is limited to about 100 bytes.
func dial(dir string) (net.Conn, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return net.Dial("unix", fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketFile))
}
