package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"perch/agents"
)

// Codes of refusals.
const (
	CodeGitFailed = "git_failed"
	CodeStale     = "stale_preview"
	CodeDirty     = "dirty_checkout"
	CodeConflict  = "conflict"
	CodeSetup     = "setup_failed"
)

func problem(code, remedy, format string, args ...any) *agents.Problem {
	return &agents.Problem{Code: code, Detail: fmt.Sprintf(format, args...), Remedy: remedy}
}

// git runs commands in one folder. After the first failure it runs nothing and returns empty text, so a sequence needs
// one check of err, before anything is made of its results.
type git struct {
	ctx context.Context
	dir string
	env []string
	err error
}

// newGit turns off whatever would make git start another program, and every transport. The folder is the top of its
// checkout, so a repository above it is never taken for its own.
func newGit(ctx context.Context, dir string, settings ...[2]string) *git {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !personal.MatchString(entry)
	})
	settings = append(settings, [][2]string{
		{"core.hooksPath", os.DevNull}, {"core.fsmonitor", "false"}, {"submodule.recurse", "false"}, {"gc.auto", "0"},
		{"maintenance.auto", "false"}, {"merge.verifySignatures", "false"}, {"log.showSignature", "false"},
		{"core.quotePath", "false"}, {"core.alternateRefsCommand", "false"},
	}...)
	for i, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
	return &git{ctx: ctx, dir: dir, env: append(env, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)), "GIT_WORK_TREE="+dir,
		"GIT_CEILING_DIRECTORIES="+filepath.Dir(dir), "GIT_ALLOW_PROTOCOL=", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")}
}

var (
	personal = regexp.MustCompile(`^GIT_(AUTHOR_|COMMITTER_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)=|EXEC_PATH=)`)
	programs = regexp.MustCompile(`^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|hook\..*\.command|lfs\..*\.(clean|smudge|path)|branch\..*\.mergeoptions)$`)
)

// inRepository is git in a person's checkout, less the programs that the repository's own config names. Those of the
// person's global config, such as Git LFS, still run.
func inRepository(ctx context.Context, root string) *git {
	g := newGit(ctx, root)
	// An older git would ignore the settings above.
	var major, minor int
	if _, _ = fmt.Sscanf(g.run("version"), "git version %d.%d", &major, &minor); g.err == nil && major*100+minor < 231 {
		g.err = problem(CodeGitFailed, "Install git 2.38 or later.", "git %d.%d is too old.", major, minor)
	}
	var off [][2]string
	for entry := range slices.Chunk(g.list("config", "--list", "--show-scope", "--name-only", "-z"), 2) {
		switch key := entry[len(entry)-1]; {
		case entry[0] == "global" || entry[0] == "system" || !programs.MatchString(key):
		case strings.HasPrefix(key, "hook."):
			off = append(off, [2]string{strings.TrimSuffix(key, "command") + "enabled", "false"})
		case strings.HasPrefix(key, "merge."):
			off = append(off, [2]string{key, "false"})
		default:
			off = append(off, [2]string{key, ""})
		}
	}
	g.env = newGit(ctx, root, off...).env
	return g
}

func (g *git) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(g.ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = g.dir, g.env, &bytes.Buffer{}, 2*time.Second
	// git removes its lock files on SIGTERM.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

func (g *git) check(cmd *exec.Cmd, err error) {
	switch {
	case err == nil:
	case g.ctx.Err() != nil:
		g.err = g.ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		g.err = problem(CodeGitFailed, "Install git 2.38 or later.", "git is not installed.")
	default:
		said := tail(fmt.Sprint(cmd.Stderr), 600)
		g.err = problem(CodeGitFailed, "Put that right in a terminal, then try again.", "git failed in %s (%v): %s", g.dir, err, said)
	}
}

// feed returns a command's exact output.
func (g *git) feed(input string, args ...string) string {
	if g.err != nil {
		return ""
	}
	cmd := g.command(args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	g.check(cmd, err)
	return string(out)
}

func (g *git) run(args ...string) string { return strings.TrimSpace(g.feed("", args...)) }

// list reads output that is separated by NULs.
func (g *git) list(args ...string) []string { return fields(g.feed("", args...)) }

// ask is for a command that answers no by exiting with 1.
func (g *git) ask(args ...string) (output string, yes bool) {
	if g.err != nil {
		return "", false
	}
	cmd := g.command(args...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		g.check(cmd, err)
	}
	return strings.TrimSpace(string(out)), err == nil
}

// withIndex does work on an index of its own, which starts as a copy of the real one.
func (g *git) withIndex(work func()) {
	index := g.run("rev-parse", "--path-format=absolute", "--git-path", "index")
	if g.err != nil {
		return
	}
	dir, err := os.MkdirTemp("", "perch-index")
	if g.err = err; err != nil {
		return
	}
	defer os.RemoveAll(dir)
	scratch, env := filepath.Join(dir, "index"), g.env
	if info, err := os.Stat(index); err == nil {
		// git judges by the index's own time which entries it must read again.
		data, err := os.ReadFile(index)
		g.err = errors.Join(err, os.WriteFile(scratch, data, 0o600), os.Chtimes(scratch, time.Time{}, info.ModTime()))
	}
	g.env = append(slices.Clip(env), "GIT_INDEX_FILE="+scratch)
	work()
	g.env = env
}

// ignored lists what git ignores. A folder that is ignored as a whole is one entry, with a slash.
func (g *git) ignored() (paths []string) {
	all := g.list("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	slices.Sort(all)
	for i, path := range all {
		// A folder that merely holds nothing else is listed before its content.
		if !strings.HasSuffix(path, "/") || i+1 == len(all) || !strings.HasPrefix(all[i+1], path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// rootOf is the top of the checkout that holds a folder, or empty.
func rootOf(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func within(path, dir string) bool { return strings.HasPrefix(path+"/", dir+"/") }

func fields(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}

func joined(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return strings.Join(paths, "\x00") + "\x00"
}

func tail(text string, size int) string {
	return strings.TrimSpace(strings.ToValidUTF8(text[max(0, len(text)-size):], ""))
}

// some names the first few of a list.
func some(names []string) string {
	if len(names) <= 8 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:8], ", "), len(names)-8)
}
