package shell

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"perch/agents"
)

const (
	// profilePatience is the time that a shell has for its start-up files.
	profilePatience = 4 * time.Second
	// profileLife is how long what they gave is used.
	profileLife = time.Minute
)

// Login is what a new terminal of the person's has. A service's own environment lacks what their start-up files add,
// such as a version manager's PATH.
type Login struct {
	// Own is the server's environment, free of its secrets.
	Own []string

	mu      sync.Mutex
	environ []string
	read    time.Time
}

// Shell is the person's shell, or empty.
func (l *Login) Shell() string {
	path, err := exec.LookPath(agents.Getenv(l.Own, "SHELL"))
	if name := filepath.Base(path); err != nil || name == "nologin" || name == "false" {
		return ""
	}
	return path
}

// Environ is the shell's environment. The caller must not change it.
func (l *Login) Environ(ctx context.Context) []string {
	own := l.Own
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.environ == nil {
		l.environ = own
	}
	if program := l.Shell(); program != "" && time.Since(l.read) > profileLife {
		if theirs, err := askShell(ctx, program, own); theirs != nil {
			l.environ = merge(own, theirs)
		} else {
			slog.Warn("the shell did not give its environment, so commands get the last known one", "err", err)
		}
		l.read = time.Now()
	}
	return l.environ
}

// askShell runs the start-up files by themselves, so that what they print or ask stays out of every command.
func askShell(ctx context.Context, program string, own []string) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), profilePatience)
	defer cancel()
	mark := rand.Text()
	said, err := Command{
		Script: `exec "$SHELL" -l -i -c 'printf ` + mark + `; /usr/bin/env -0; printf ` + mark + `' 2>/dev/null`,
		Dir:    agents.Getenv(own, "HOME"), Env: append(slices.Clip(own), "SHELL="+program), Tail: 1 << 20,
		KeepBackground: true, // as an ssh-agent that they start
	}.Run(ctx)
	parts := strings.Split(said, mark)
	if len(parts) != 3 || parts[1] == "" {
		return nil, err
	}
	return slices.DeleteFunc(strings.Split(parts[1], "\x00"), func(entry string) bool {
		name, _, sets := strings.Cut(entry, "=")
		return !sets || slices.Contains([]string{"_", "SHLVL", "PWD", "OLDPWD"}, name)
	}), nil
}

// merge keeps the server's PATH behind the shell's, since some systems' profiles start it afresh.
func merge(own, theirs []string) []string {
	path := filepath.SplitList(agents.Getenv(theirs, "PATH"))
	for _, dir := range filepath.SplitList(agents.Getenv(own, "PATH")) {
		if !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	return agents.LayOver(theirs, []string{"PATH=" + strings.Join(path, ":")})
}
