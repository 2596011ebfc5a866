// Package git runs git for what perch does unasked. It starts no program that a checkout names, at any depth.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"perch/agents"
)

// CodeFailed is the code of a failure of git itself.
const CodeFailed = "git_failed"

// Repo runs commands in one folder. After the first failure it runs nothing and returns empty text, so a sequence needs
// one check of Err, before anything is made of its results.
type Repo struct {
	Dir string
	Err error
	ctx context.Context
	env []string
}

// At turns off whatever would make git start another program, and every transport. The folder is the top of its
// checkout, so a repository above it is never taken for its own. A command that reads files' content needs Open.
func At(ctx context.Context, dir string, settings ...[2]string) *Repo {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !personal.MatchString(entry)
	})
	env = append(env, configEnv(0, slices.Concat(settings, noPrograms))...)
	return &Repo{ctx: ctx, Dir: dir,
		env: append(env, "GIT_WORK_TREE="+dir, "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir), "GIT_ALLOW_PROTOCOL=",
			"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")}
}

var noPrograms = [][2]string{
	{"core.hooksPath", os.DevNull}, {"core.fsmonitor", "false"}, {"submodule.recurse", "false"}, {"gc.auto", "0"},
	{"maintenance.auto", "false"}, {"merge.verifySignatures", "false"}, {"log.showSignature", "false"},
	{"core.quotePath", "false"}, {"core.alternateRefsCommand", "false"},
}

var (
	personal = regexp.MustCompile(`^GIT_(AUTHOR_|COMMITTER_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)=|EXEC_PATH=)`)
	programs = regexp.MustCompile(`^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|hook\..*\.command|` +
		`lfs\..*\.(clean|smudge|path)|branch\..*\.mergeoptions|core\.(sshcommand|askpass)|credential\.(.*\.)?helper)$`)
)

// Open is git in a person's checkout, less the programs that the repository's own config names. Those of the
// person's global config, such as Git LFS, still run.
func Open(ctx context.Context, root string) *Repo { return open(ctx, root, false) }

// Look is Open for commands that change nothing. Where a filter that may not run is required, as git-crypt's is, Open's
// commands fail; these take the files as they are on disk.
func Look(ctx context.Context, root string) *Repo { return open(ctx, root, true) }

func open(ctx context.Context, root string, unfiltered bool) *Repo {
	g := At(ctx, root)
	g.checkVersion()
	var off [][2]string
	for _, key := range g.ownKeys() {
		switch {
		case unfiltered && strings.HasPrefix(key, "filter.") && strings.HasSuffix(key, ".required"):
			off = append(off, [2]string{key, "false"})
		case !programs.MatchString(key):
		case strings.HasPrefix(key, "hook."):
			off = append(off, [2]string{strings.TrimSuffix(key, "command") + "enabled", "false"})
		case strings.HasPrefix(key, "merge."):
			off = append(off, [2]string{key, "false"})
		default:
			off = append(off, [2]string{key, ""})
		}
	}
	g.env = At(ctx, root, off...).env
	return g
}

// recentEnough is set once git's version has been checked.
var recentEnough atomic.Bool

// checkVersion refuses a git that would ignore the settings which keep a repository's programs from running.
func (g *Repo) checkVersion() {
	if recentEnough.Load() {
		return
	}
	var major, minor int
	_, _ = fmt.Sscanf(g.Run("version"), "git version %d.%d", &major, &minor)
	if g.Err == nil && major*100+minor < 231 {
		g.Err = agents.Problemf(CodeFailed, "git %d.%d is too old.", major, minor).
			WithRemedy("Install git 2.38 or later.")
	}
	recentEnough.Store(g.Err == nil)
}

// ownKeys lists what the repository's own config sets.
func (g *Repo) ownKeys() (keys []string) {
	for entry := range slices.Chunk(g.List("config", "--list", "--show-scope", "--name-only", "-z"), 2) {
		if entry[0] != "global" && entry[0] != "system" {
			keys = append(keys, entry[len(entry)-1])
		}
	}
	return keys
}

// Bare is git on a store of objects that perch made, with nobody's config.
func Bare(ctx context.Context, dir string) *Repo {
	g := At(ctx, dir)
	g.env = append(g.env, "GIT_DIR="+dir, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	return g
}

// Init makes a repository for a folder, and keeps it in gitDir.
func Init(ctx context.Context, dir, gitDir string, options ...string) *Repo {
	g := At(ctx, dir)
	g.env = append(g.env, "GIT_DIR="+gitDir)
	g.Run(append([]string{"init", "--quiet", "--template="}, options...)...)
	return g
}

func (g *Repo) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(g.ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = g.Dir, g.env, &bytes.Buffer{}, 2*time.Second
	// git removes its lock files on SIGTERM.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

func (g *Repo) check(cmd *exec.Cmd, err error) {
	switch {
	case err == nil:
	case g.ctx.Err() != nil:
		g.Err = g.ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		g.Err = agents.Problemf(CodeFailed, "git is not installed.").WithRemedy("Install git 2.38 or later.")
	default:
		said := fmt.Sprint(cmd.Stderr)
		said = strings.TrimSpace(strings.ToValidUTF8(said[max(0, len(said)-600):], ""))
		g.Err = agents.Problemf(CodeFailed, "git failed in %s (%v): %s", g.Dir, err, said).
			WithRemedy("Put that right in a terminal, then try again.")
	}
}

// Feed returns a command's exact output.
func (g *Repo) Feed(input string, args ...string) string {
	if g.Err != nil {
		return ""
	}
	cmd := g.command(args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	g.check(cmd, err)
	return string(out)
}

// Pour runs a command on input of any size.
func (g *Repo) Pour(input io.Reader, args ...string) {
	if g.Err == nil {
		cmd := g.command(args...)
		cmd.Stdin = input
		g.check(cmd, cmd.Run())
	}
}

// Print gives output of any size to a writer.
func (g *Repo) Print(to io.Writer, input string, args ...string) {
	if g.Err == nil {
		cmd := g.command(args...)
		cmd.Stdin, cmd.Stdout = strings.NewReader(input), to
		g.check(cmd, cmd.Run())
	}
}

// WithIndex is a copy that uses another index file.
func (g *Repo) WithIndex(path string) *Repo {
	other := *g
	other.env = append(slices.Clip(g.env), "GIT_INDEX_FILE="+path)
	return &other
}

// Run returns a command's output, trimmed.
func (g *Repo) Run(args ...string) string { return strings.TrimSpace(g.Feed("", args...)) }

// List reads output that is separated by NULs.
func (g *Repo) List(args ...string) []string { return Fields(g.Feed("", args...)) }

// Ask is for a command that answers no by exiting with 1.
func (g *Repo) Ask(args ...string) (output string, yes bool) {
	if g.Err != nil {
		return "", false
	}
	cmd := g.command(args...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		g.check(cmd, err)
	}
	return strings.TrimSpace(string(out)), err == nil
}

// Fields splits output that is separated by NULs.
func Fields(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}

func joined(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return strings.Join(paths, "\x00") + "\x00"
}
