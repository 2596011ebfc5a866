package isolate

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// stageVar marks a process that is in a fresh namespace and has yet to set it up.
const (
	stageVar   = "PERCH_ISOLATE_STAGE"
	stageProbe = "probe"
	stageRun   = "run"
)

// useNamespace makes cmd, which is this same program, start in a namespace.
// It tries each kind first, since a kernel may grant one and then deny its use.
func useNamespace(cmd *exec.Cmd, home string) error {
	if err := os.WriteFile(resolverFile(home), []byte("nameserver 127.0.0.1\n"), 0o644); err != nil {
		return err
	}
	var refused error
	kinds := []*syscall.SysProcAttr{asRoot(), asUser()}
	if ordinary {
		kinds = kinds[1:]
	}
	for _, attr := range kinds {
		probe := exec.Command(cmd.Path)
		probe.Env = append(slices.Clone(cmd.Env), stageVar+"="+stageProbe)
		probe.SysProcAttr = attr
		if out, err := probe.CombinedOutput(); err != nil {
			refused = fmt.Errorf("%w %s", err, bytes.TrimSpace(out))
			continue
		}
		cmd.Env = append(cmd.Env, stageVar+"="+stageRun, modeVar+"="+modeNamespace)
		cmd.SysProcAttr = attr
		return nil
	}
	return refused
}

func resolverFile(home string) string { return filepath.Join(home, ".resolv.conf") }

func asRoot() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS, Pdeathsig: unix.SIGKILL}
}

// asUser keeps the caller's own ids, so that files and agents see no difference.
func asUser() *syscall.SysProcAttr {
	attr := asRoot()
	attr.Cloneflags |= unix.CLONE_NEWUSER
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}}
	if ordinary && os.Getuid() == 0 {
		attr.UidMappings[0].ContainerID, attr.GidMappings[0].ContainerID = 1000, 1000
	}
	attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN}
	return attr
}

// finishNamespace does nothing unless useNamespace started this process. Then
// it sets the namespace up and starts over without the powers that this took.
func finishNamespace() {
	stage := os.Getenv(stageVar)
	if stage == "" {
		return
	}
	runtime.LockOSThread() // Capabilities belong to a thread.
	if err := setUpNamespace(); err != nil {
		fail(err)
	}
	if stage == stageProbe {
		os.Exit(0)
	}
	os.Unsetenv(stageVar)
	fail(syscall.Exec(os.Args[0], os.Args, os.Environ()))
}

func setUpNamespace() error {
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("raise loopback: %w", err)
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("make mounts private: %w", err)
	}
	// With no resolv.conf at all, the resolver is on loopback already.
	if err := unix.Mount(resolverFile(os.Getenv("HOME")), "/etc/resolv.conf", "", unix.MS_BIND, ""); err != nil &&
		!os.IsNotExist(err) {
		return fmt.Errorf("replace the resolver: %w", err)
	}
	return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil || !ordinary {
		return err
	}
	// All of a network is local if loopback has one address in it.
	if request, err = unix.NewIfreq("lo:1"); err != nil {
		return err
	}
	return errors.Join(request.SetInet4Addr([]byte{198, 51, 100, 1}),
		unix.IoctlIfreq(socket, unix.SIOCSIFADDR, request),
		os.WriteFile("/proc/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0))
}
