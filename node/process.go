package node

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const pidFile = "pid"

// RecordProcess lets Process find this server, which must have opened the data folder.
func RecordProcess(dir string) error {
	host, _ := os.Hostname()
	return writeLine(filepath.Join(dir, pidFile), fmt.Sprintf("%d %s", os.Getpid(), host))
}

// Process returns the server that runs on a data folder. It refuses a pid that an earlier server left, or that belongs
// to another host, such as a container that shares the folder.
func Process(dir string) (*os.Process, error) {
	if _, _, err := Find(dir); err != nil {
		return nil, err
	}
	opened, openErr := os.Stat(filepath.Join(dir, urlFile))
	recorded, recordErr := os.Stat(filepath.Join(dir, pidFile))
	line, _ := readLine(filepath.Join(dir, pidFile))
	number, itsHost, _ := strings.Cut(line, " ")
	pid, _ := strconv.Atoi(number)
	host, _ := os.Hostname()
	if openErr != nil || recordErr != nil || recorded.ModTime().Before(opened.ModTime()) || pid < 1 || itsHost != host {
		return nil, fmt.Errorf("a perch runs on %s, and its process cannot be found from here; stop it and try again",
			dir)
	}
	return os.FindProcess(pid)
}
