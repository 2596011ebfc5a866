package commands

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
	"perch/agents/shell"
)

const (
	// profilePatience is the time that a shell has for its start-up files.
	profilePatience = 4 * time.Second
	// profileLife is how long what they gave is used.
	profileLife = time.Minute
)

// shellEnvironment is what a new terminal of the person's has. A service's own environment lacks what their start-up
// files add, such as a version manager's PATH.
type shellEnvironment struct {
	mu      sync.Mutex
	environ []string
	read    time.Time
}

// shellOf is the person's shell, or empty.
func shellOf(environ []string) string {
	path, err := exec.LookPath(agents.Getenv(environ, "SHELL"))
	if name := filepath.Base(path); err != nil || name == "nologin" || name == "false" {
		return ""
	}
	return path
}

func (e *shellEnvironment) of(ctx context.Context, own []string) []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.environ == nil {
		e.environ = own
	}
	if program := shellOf(own); program != "" && time.Since(e.read) > profileLife {
		if theirs, err := askShell(ctx, program, own); theirs != nil {
			e.environ = merge(own, theirs)
		} else {
			slog.Warn("the shell did not give its environment, so commands get the last known one", "err", err)
		}
		e.read = time.Now()
	}
	return e.environ
}

// askShell runs the start-up files by themselves, so that what they print or ask stays out of every command.
func askShell(ctx context.Context, program string, own []string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, profilePatience)
	defer cancel()
	mark := rand.Text()
	said, err := shell.Command{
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

// withoutScreen keeps programs from opening a pager or an editor, which a card cannot show.
func withoutScreen(launch Launch) []string {
	term := "xterm-256color"
	if launch.Plain {
		term = "dumb"
	}
	return []string{
		"PWD=" + launch.Dir, "TERM=" + term, "COLUMNS", "LINES", "GIT_EDITOR=true", "EDITOR=false", "VISUAL=false",
		"PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "MANPAGER=cat", "SYSTEMD_PAGER=cat", "AWS_PAGER=",
	}
}
