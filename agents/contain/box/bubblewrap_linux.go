package box

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"perch/agents"
)

// command is bubblewrap around argv. files become its descriptors from 3 on, and are followed by those of the guarded
// mounts. The caller closes cmd.ExtraFiles.
func (b *Box) command(ctx context.Context, dir string, files []*os.File, options []string, argv ...string) *exec.Cmd {
	args := append([]string{"--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session",
		"--die-with-parent",
		"--proc", "/proc", "--dev", "/dev"}, options...)
	for _, m := range b.mounts() {
		bind := "--ro-bind"
		if m.Write {
			bind = "--bind"
		}
		switch {
		case m.From == "":
			args = append(args, "--tmpfs", m.To)
		case m.Link:
			args = append(args, "--symlink", m.From, m.To)
		case m.Guarded:
			fd, err := unix.Openat2(unix.AT_FDCWD, m.From,
				&unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
			if err == unix.ENOENT || err == unix.ELOOP || err == unix.ENOTDIR { //nolint:errorlint // A bare errno.
				continue
			}
			// Any other failure leaves a closed descriptor, which bubblewrap refuses.
			args = append(args, bind+"-fd", strconv.Itoa(3+len(files)), m.To)
			files = append(files, os.NewFile(uintptr(fd), m.From))
		default:
			args = append(args, bind, m.From, m.To)
		}
	}
	cmd := exec.CommandContext(ctx, b.Bubblewrap, slices.Concat(args, []string{"--chdir", dir, "--"}, argv)...)
	cmd.Env, cmd.ExtraFiles = b.environ(), files
	// A signal to the warden's group is for the command, and bubblewrap would only die of it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return cmd
}

func (b *Box) environ() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !b.Passes(name)
	})
	changes := []string{"NODE_USE_ENV_PROXY=1"}
	for name, value := range map[string]string{
		"http_proxy": local(proxyPort), "https_proxy": local(proxyPort), "no_proxy": "localhost,127.0.0.1,::1",
	} {
		changes = append(changes, name+"="+value, strings.ToUpper(name)+"="+value)
	}
	return agents.LayOver(env, append(changes, b.Env...))
}

func local(port int) string { return fmt.Sprint("http://127.0.0.1:", port) }

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
