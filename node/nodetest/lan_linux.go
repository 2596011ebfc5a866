package nodetest

import (
	"context"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"perch/node/nodetest/perchtest"
)

// The two ends of a LAN. The neighbour also has an address that is not private.
const (
	LANMachine   = "192.168.77.1"
	LANNeighbour = "192.168.77.2"
	LANOutsider  = "203.0.113.9"
)

const onLANVar = "PERCH_TEST_ON_LAN"

// LAN is a cable between two network namespaces: the test's own, where its servers run, and a neighbour's.
type LAN struct {
	t testing.TB
	// neighbour runs functions on the one thread that is in the neighbour's namespace.
	neighbour chan func()
}

// OnLAN runs a top-level test's body in a process of its own, which is root of a new user namespace and so needs no
// real root. It needs the ip command.
func OnLAN(t *testing.T, body func(*LAN)) {
	if os.Getenv(onLANVar) != "" {
		body(newLAN(t))
		return
	}
	runtime.LockOSThread() // The child's parent-death signal follows the thread that starts it.
	defer runtime.UnlockOSThread()
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), onLANVar+"=1", "PERCH_TEST_BIN="+perchtest.Binary(t),
		"PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNET, Pdeathsig: unix.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Fatalf("in a user namespace: %v\n%s", err, out)
	}
}

func newLAN(t testing.TB) *LAN {
	l := &LAN{t, make(chan func())}
	go func() {
		runtime.LockOSThread() // for good, so that no other goroutine gets this thread
		for work := range l.neighbour {
			work()
		}
	}()
	var thread int
	var err error
	l.asNeighbour(func() { thread, err = unix.Gettid(), unix.Unshare(unix.CLONE_NEWNET) })
	if err != nil {
		t.Fatal(err)
	}
	l.IP("link set lo up", "link add name lan0 type veth peer name lan1 netns "+strconv.Itoa(thread),
		"address add "+LANMachine+"/24 dev lan0", "link set lan0 up", "route add "+LANOutsider+" dev lan0")
	l.asNeighbour(func() {
		l.IP("address add "+LANNeighbour+"/24 dev lan1", "address add "+LANOutsider+" dev lan1", "link set lan1 up")
	})
	return l
}

func (l *LAN) asNeighbour(work func()) {
	done := make(chan struct{})
	l.neighbour <- func() { defer close(done); work() }
	<-done
}

// IP runs commands of the ip program. The machine's end of the cable is lan0.
func (l *LAN) IP(commands ...string) {
	for _, command := range commands {
		if out, err := exec.Command("ip", strings.Fields(command)...).CombinedOutput(); err != nil {
			l.t.Errorf("ip %s: %v %s", command, err, out)
		}
	}
}

// DialFrom connects from one of the neighbour's addresses to a literal address.
func (l *LAN) DialFrom(source string) func(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(source)}}
	return func(ctx context.Context, network, address string) (conn net.Conn, err error) {
		l.asNeighbour(func() { conn, err = dialer.DialContext(ctx, network, address) })
		return conn, err
	}
}
