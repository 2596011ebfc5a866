package preview

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"perch/agents/contain/box"
)

const (
	// workingPace is the least time between two looks, and restingPace the time while the log is still.
	workingPace, restingPace = time.Second, 4 * time.Second

	lookRemedy = "Let perch read /proc/net/tcp: a service's ProcSubset=pid hides it."

	// maxSearches bounds the searches for the process of a socket that none shows, as one of another container.
	maxSearches = 3
)

// socketTable reads /proc. It searches the processes' descriptors only when one of this user's sockets is new.
type socketTable struct {
	held     map[string]socket // by inode
	searches map[string]int
	doors    func() []box.Door
}

// newSocketTable also reads the networks of boxes.
func newSocketTable(doors func() []box.Door) *socketTable { return &socketTable{doors: doors} }

func (t *socketTable) read(context.Context) ([]socket, error) {
	v4, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		return nil, err
	}
	v6, err := os.ReadFile("/proc/net/tcp6")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rows, uid := parseProcTable(string(v4)+string(v6)), strconv.Itoa(os.Geteuid())
	behind := map[string]box.Door{} // by inode
	for _, door := range t.doors() {
		v4, _ = os.ReadFile(fmt.Sprintf("/proc/%d/net/tcp", door.PID)) // The box may have just ended.
		v6, _ = os.ReadFile(fmt.Sprintf("/proc/%d/net/tcp6", door.PID))
		for _, row := range parseProcTable(string(v4) + string(v6)) {
			rows, behind[row.inode] = append(rows, row), door
		}
	}
	held, searches, wanted := map[string]socket{}, map[string]int{}, map[string]bool{}
	for _, row := range rows {
		if known, ok := t.held[row.inode]; ok && known.open() {
			held[row.inode] = known
		} else if row.uid == uid {
			searches[row.inode] = t.searches[row.inode] + 1
			if searches[row.inode] <= maxSearches {
				wanted[row.inode] = true
			}
		}
	}
	if err := findHolders(wanted, held); err != nil {
		return nil, err
	}
	t.held, t.searches = held, searches
	sockets := make([]socket, len(rows))
	for i, row := range rows {
		sockets[i] = held[row.inode]
		sockets[i].address, sockets[i].door = row.address, behind[row.inode]
	}
	return sockets, nil
}

// findHolders moves each wanted inode that a process has open into held.
func findHolders(wanted map[string]bool, held map[string]socket) error {
	if len(wanted) == 0 {
		return nil
	}
	names, err := namesIn("/proc")
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil || len(wanted) == 0 {
			continue
		}
		descriptors, _ := namesIn("/proc/" + name + "/fd") // Another user's are closed to us.
		for _, descriptor := range descriptors {
			link := "/proc/" + name + "/fd/" + descriptor
			target, _ := os.Readlink(link)
			if inode, ok := strings.CutPrefix(strings.TrimSuffix(target, "]"), "socket:["); ok && wanted[inode] {
				held[inode] = socket{pid: pid, link: link, inode: inode}
				delete(wanted, inode)
			}
		}
	}
	return err
}

// namesIn keeps the kernel's order, in which a parent mostly comes before its workers.
func namesIn(path string) ([]string, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}
