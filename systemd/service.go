package systemd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"tailscale.com/atomicfile"
)

// Service is one unit of the caller's service manager.
type Service struct {
	name   string
	dir    string
	system bool
}

// Find returns the service with a name, which need not exist yet, or says why there is no manager for it. It changes
// nothing.
func Find(ctx context.Context, name, home string) (*Service, error) {
	s := &Service{name: name, dir: "/etc/systemd/system", system: os.Getuid() == 0}
	environment, err := s.systemctl(ctx, "show-environment")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("this host has no systemd")
	} else if err != nil && s.system {
		return nil, errors.New("systemd is not running")
	} else if err != nil {
		return nil,
			errors.New(
				"no systemd user manager is running (`sudo loginctl enable-linger $USER` starts one, " +
					"where there is systemd)")
	} else if s.system {
		return s, nil
	}
	config := filepath.Join(home, ".config")
	for line := range strings.Lines(environment) {
		// A value that begins with $ is quoted, and is taken to be the default.
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		if name == "XDG_CONFIG_HOME" && filepath.IsAbs(value) {
			config = value
		} else if name == "HOME" && filepath.IsAbs(value) && !sameFolder(value, home) {
			return nil, fmt.Errorf("the systemd user manager belongs to %s, not to this HOME", value)
		}
	}
	s.dir = filepath.Join(config, "systemd", "user")
	return s, nil
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Path is the unit's file.
func (s *Service) Path() string { return filepath.Join(s.dir, s.unitName()) }

func (s *Service) envPath() string  { return filepath.Join(s.dir, s.name+".env") }
func (s *Service) unitName() string { return s.name + ".service" }

// Define writes the unit and enables it. It starts nothing.
func (s *Service) Define(ctx context.Context, command, env []string) error {
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return err
	}
	if err := atomicfile.WriteFile(s.envPath(), []byte(environmentFile(env)), 0o600); err != nil {
		return err
	}
	if err := atomicfile.WriteFile(s.Path(), []byte(s.unit(command)), 0o644); err != nil {
		return err
	}
	if _, err := s.systemctl(ctx, "daemon-reload"); err != nil {
		return err
	}
	return s.do(ctx, "enable")
}

// Linger makes the service run while its user is logged out.
func (s *Service) Linger(ctx context.Context) error {
	if s.system {
		return nil
	}
	uid := strconv.Itoa(os.Getuid())
	if out, _ := run(ctx, "loginctl", "show-user", uid, "--property=Linger"); strings.TrimSpace(out) == "Linger=yes" {
		return nil
	}
	if _, err := run(ctx, "loginctl", "--no-ask-password", "enable-linger", uid); err != nil {
		return errors.New("perch will stop when you log out, until you run `sudo loginctl enable-linger $USER`")
	}
	return nil
}

// Active reports whether the manager runs the service's process now.
func (s *Service) Active(ctx context.Context) bool { return s.do(ctx, "is-active") == nil }

// Start starts the service.
func (s *Service) Start(ctx context.Context) error { return s.do(ctx, "start") }

// Stop ends the server, and leaves its agents running.
func (s *Service) Stop(ctx context.Context) error { return s.do(ctx, "stop") }

// Remove stops the service and deletes its files. Lingering stays, since other services may need it.
func (s *Service) Remove(ctx context.Context) error {
	err := errors.Join(s.Stop(ctx), s.do(ctx, "disable"), os.RemoveAll(s.Path()), os.RemoveAll(s.envPath()))
	_, reloadErr := s.systemctl(ctx, "daemon-reload")
	return errors.Join(err, reloadErr)
}

// Logs says where the service's output is.
func (s *Service) Logs() string {
	if s.system {
		return "`journalctl -u " + s.name + "`"
	}
	return "`journalctl --user -u " + s.name + "`"
}

func (s *Service) do(ctx context.Context, verb string) error {
	_, err := s.systemctl(ctx, verb, s.unitName())
	return err
}

func (s *Service) systemctl(ctx context.Context, args ...string) (string, error) {
	if !s.system {
		args = append([]string{"--user"}, args...)
	}
	return run(ctx, "systemctl", args...)
}

func run(ctx context.Context, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = &stderr
	if os.Getenv("XDG_RUNTIME_DIR") == "" { // as after su
		cmd.Env = append(os.Environ(), "XDG_RUNTIME_DIR=/run/user/"+strconv.Itoa(os.Getuid()))
	}
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}
