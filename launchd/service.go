package launchd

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
	"time"

	"tailscale.com/atomicfile"
)

// Service is one agent of the caller's login session.
type Service struct{ name, home string }

// Find returns the service with a name, which need not exist yet, or says why there is no manager for it. It changes
// nothing.
func Find(ctx context.Context, name, home string) (*Service, error) {
	if _, err := launchctl(ctx, "print", domain()); err != nil {
		return nil, errors.New("this user is not logged in at the Mac's screen, which a launchd agent needs")
	}
	return &Service{name, home}, nil
}

func domain() string              { return "gui/" + strconv.Itoa(os.Getuid()) }
func (s *Service) label() string  { return "local." + s.name }
func (s *Service) target() string { return domain() + "/" + s.label() }

// Path is the agent's file.
func (s *Service) Path() string {
	return filepath.Join(s.home, "Library", "LaunchAgents", s.label()+".plist")
}

// Logs says where the service's output is.
func (s *Service) Logs() string { return filepath.Join(s.home, "Library", "Logs", s.name+".log") }

// Define writes the agent's file, which is private since it holds the environment. It starts nothing.
func (s *Service) Define(ctx context.Context, command, env []string) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.Path()), 0o755),
		os.MkdirAll(filepath.Dir(s.Logs()), 0o700)); err != nil {
		return err
	}
	if err := atomicfile.WriteFile(s.Path(), []byte(s.plist(command, env)), 0o600); err != nil {
		return err
	}
	_, err := launchctl(ctx, "enable", s.target())
	return err
}

// Linger has nothing to do: an agent lasts as long as the login session.
func (*Service) Linger(context.Context) error { return nil }

// Active reports whether the manager runs the service's process now.
func (s *Service) Active(ctx context.Context) bool {
	out, _ := launchctl(ctx, "print", s.target())
	return strings.Contains(out, "state = running")
}

func (s *Service) loaded(ctx context.Context) bool {
	_, err := launchctl(ctx, "print", s.target())
	return err == nil
}

// Start loads the agent's file, which starts it.
func (s *Service) Start(ctx context.Context) error {
	_, err := launchctl(ctx, "bootstrap", domain(), s.Path())
	return err
}

// Stop ends the server, and leaves its agents running. It waits, since bootout may return early and a bootstrap then
// fails.
func (s *Service) Stop(ctx context.Context) error {
	_, err := launchctl(ctx, "bootout", s.target())
	for deadline := time.Now().Add(30 * time.Second); s.loaded(ctx); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.Join(fmt.Errorf("%s does not stop", s.target()), err)
		}
	}
	return ctx.Err()
}

// Remove stops the service and deletes its file.
func (s *Service) Remove(ctx context.Context) error {
	return errors.Join(s.Stop(ctx), os.RemoveAll(s.Path()))
}

func launchctl(ctx context.Context, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "launchctl", args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("launchctl %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(out))
	}
	return string(out), nil
}
