package box

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// command is a contained one with no network. The caller closes cmd.ExtraFiles.
func (w *warden) command(ctx context.Context, dir string, argv ...string) *exec.Cmd {
	return w.bubblewrap(ctx, dir, nil, nil, argv...)
}

// bubblewrap runs argv. files become its descriptors from 3 on, and are followed by those of the guarded mounts.
func (w *warden) bubblewrap(
	ctx context.Context, dir string, files []*os.File, options []string, argv ...string,
) *exec.Cmd {
	args := append([]string{"--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session",
		"--die-with-parent",
		"--proc", "/proc", "--dev", "/dev"}, options...)
	for _, m := range w.mounts() {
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
	cmd := exec.CommandContext(ctx, w.Sandbox, slices.Concat(args, []string{"--chdir", dir, "--"}, argv)...)
	cmd.Env, cmd.ExtraFiles = w.environ(), files
	// A signal to the warden's group is for the command, and bubblewrap would only die of it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return cmd
}
