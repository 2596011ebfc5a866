package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// PathVar names the variable that takes PATH's place for the programs that hold off sleep or power off.
const PathVar = "PERCH_POWER_PATH"

const programWithin = 20 * time.Second

// System is the operating system's controls for sleep, heat and power.
type System struct {
	OS   string // as in runtime.GOOS
	Path string // where its programs are looked for
	Sys  string // where Linux's /sys is
}

// ThisSystem is the one that perch runs on.
func ThisSystem() System {
	return System{OS: runtime.GOOS, Path: cmp.Or(os.Getenv(PathVar),
		os.Getenv("PATH")+":/usr/bin:/bin"), Sys: cmp.Or(os.Getenv("HOST_SYS"), "/sys")}
}

func (s System) mac() bool { return s.OS == "darwin" }

var errMissing = errors.New("is not installed")

func (s System) command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	for _, dir := range filepath.SplitList(s.Path) {
		if path, err := exec.LookPath(filepath.Join(dir, args[0])); err == nil && filepath.IsAbs(dir) {
			cmd := exec.CommandContext(ctx, path, args[1:]...)
			cmd.Dir, cmd.WaitDelay = "/", time.Second
			return cmd, nil
		}
	}
	return nil, fmt.Errorf("%s %w", args[0], errMissing)
}

func (s System) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, programWithin)
	defer cancel()
	cmd, err := s.command(ctx, args...)
	if err != nil {
		return "", err
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", failure(args[0], string(output), err)
	}
	return string(output), nil
}

func failure(program, said string, err error) error {
	return fmt.Errorf("%s failed: %.300s", program,
		strings.TrimSuffix(cmp.Or(strings.Join(strings.Fields(said), " "), fmt.Sprint(err)), "."))
}

// These are the whole commands that the grants of macOS allow.
const (
	macDisableSleep = "/usr/bin/pmset -a disablesleep 1"
	macEnableSleep  = "/usr/bin/pmset -a disablesleep 0"
	macPowerOff     = "/sbin/shutdown -h now"
)

func (s System) sudo(ctx context.Context, command string) error {
	_, err := s.run(ctx, append([]string{"sudo", "-n"}, strings.Fields(command)...)...)
	return err
}

func (s System) powerOff(ctx context.Context) error {
	if s.mac() {
		return s.sudo(ctx, macPowerOff)
	}
	_, err := s.run(ctx, "systemctl", "--no-ask-password", "poweroff")
	return err
}
