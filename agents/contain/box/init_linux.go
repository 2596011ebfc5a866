package box

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// controlFD is the first process's socket to its warden. Each message is a verb and a word. Listen and dial are
// answered with a socket of the network inside, so that no byte has to pass through this process.
const controlFD = 3

const (
	verbListen = "listen"
	verbDial   = "dial"
	verbStart  = "start"
	verbSignal = "signal"
)

// Init is the first process inside. It exits as a shell would report the command's end.
func Init(argv []string) (exitCode int) {
	// The command, of the same user, could otherwise take the socket.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	unix.CloseOnExec(controlFD)
	if len(argv) == 0 {
		return 2
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	for message := make([]byte, 512); ; {
		n, err := unix.Read(controlFD, message)
		if errors.Is(err, unix.EINTR) {
			continue
		} else if n <= 0 {
			return 126
		}
		switch verb, word, _ := strings.Cut(string(message[:n]), " "); verb {
		case verbListen:
			hand(net.Listen("tcp", word))
		case verbDial:
			hand(net.DialTimeout("tcp", word, time.Second))
		case verbStart:
			if err := cmd.Start(); err != nil {
				fmt.Fprintln(os.Stderr, "perch:", err)
				return 127
			}
			go func() {
				_ = cmd.Wait()
				os.Exit(statusOf(cmd.ProcessState))
			}()
		case verbSignal:
			if signal, _ := strconv.Atoi(word); cmd.Process != nil {
				_ = syscall.Kill(-cmd.Process.Pid, syscall.Signal(signal))
			}
		}
	}
}

// hand sends a socket, or the reason why there is none.
func hand(socket interface{ Close() error }, err error) {
	if err != nil {
		_, _ = unix.Write(controlFD, []byte(err.Error()))
		return
	}
	defer socket.Close()
	raw, _ := socket.(syscall.Conn).SyscallConn()
	_ = raw.Control(func(fd uintptr) { _ = unix.Sendmsg(controlFD, []byte("ok"), unix.UnixRights(int(fd)), nil, 0) })
}

// control is the warden's end.
type control struct {
	conn *net.UnixConn
	turn sync.Mutex
}

func newControl() (c *control, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours := os.NewFile(uintptr(pair[0]), "control")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, err
	}
	return &control{conn: conn.(*net.UnixConn)}, os.NewFile(uintptr(pair[1]), "control"), nil
}

func (c *control) say(verb string, word any) error {
	_, err := fmt.Fprint(c.conn, verb+" ", word)
	return err
}

// socket asks for one. The caller closes the file.
func (c *control) socket(verb, address string) (*os.File, error) {
	c.turn.Lock()
	defer c.turn.Unlock()
	if err := c.say(verb, address); err != nil {
		return nil, err
	}
	said, rights := make([]byte, 512), make([]byte, unix.CmsgSpace(4))
	n, size, _, _, err := c.conn.ReadMsgUnix(said, rights)
	if err != nil {
		return nil, err
	}
	if messages, _ := unix.ParseSocketControlMessage(rights[:size]); len(messages) == 1 {
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return os.NewFile(uintptr(fds[0]), address), nil
		}
	}
	return nil, errors.New(string(said[:n]))
}

func (c *control) listen(port int) (net.Listener, error) {
	file, err := c.socket(verbListen, "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileListener(file)
}

func (c *control) dial(address string) (net.Conn, error) {
	file, err := c.socket(verbDial, address)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileConn(file)
}
