package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tailscale.com/atomicfile"

	"perch/agents"
	"perch/agents/shell"
)

// Personal is the person's own git, for what they ask for: with their hooks, signing and credential helpers. It can
// ask nothing, since nobody would see the question.
type Personal struct {
	Login *shell.Login
	// Dir is the data folder.
	Dir string
	// Helper is a command that git asks for a password after the person's own helpers.
	Helper []string
}

// Guard gives the settings under which the person's git may work in a session's checkout, or refuses it.
type Guard func(ctx context.Context, state agents.Session, environ []string) ([][2]string, error)

// Script joins commands so that the first failure ends them, and none reads input.
func Script(lines ...string) string { return "set -e; exec </dev/null\n" + strings.Join(lines, "\n") }

// Line is one git command of a Script.
func Line(args ...string) string { return shell.Line(append([]string{"git"}, args...)...) }

// Environ is the whole environment of a Script that runs in a folder.
func (p *Personal) Environ(ctx context.Context, dir string, settings ...[2]string) []string {
	environ := p.Login.Environ(ctx)
	changes := []string{
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never", "LANGUAGE=en",
		"GIT_EDITOR=true", "GIT_PAGER=cat", "DISPLAY", "GPG_TTY", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
	}
	settings = append(settings, [2]string{"credential.helper", "!" + shell.Line(p.Helper...)})
	if program, wrapper := p.quietGPG(ctx, dir); wrapper != "" {
		changes, settings = append(changes, "PERCH_GPG="+program), append(settings, [2]string{"gpg.program", wrapper})
	}
	count, _ := strconv.Atoi(agents.Getenv(environ, "GIT_CONFIG_COUNT"))
	return agents.LayOver(environ, append(changes, configEnv(count, settings)...))
}

// quietGPG returns a wrapper with which GnuPG fails on a locked key. Its agent would ask on the machine's own screen.
func (p *Personal) quietGPG(ctx context.Context, dir string) (program, wrapper string) {
	const script = "#!/bin/sh\nexec \"$PERCH_GPG\" --pinentry-mode error \"$@\"\n"
	program, wrapper = "gpg", filepath.Join(p.Dir, "gpg-no-prompt")
	settings, _ := Config(ctx, dir) // git itself reports a broken config.
	for _, s := range settings {
		if s.Key == "gpg.program" || s.Key == "gpg.openpgp.program" {
			program = s.Value
		}
	}
	if name := filepath.Base(program); name != "gpg" && name != "gpg2" {
		return "", ""
	}
	if written, _ := os.ReadFile(wrapper); string(written) != script &&
		atomicfile.WriteFile(wrapper, []byte(script), 0o700) != nil {
		return "", ""
	}
	return program, wrapper
}

// Run waits for a Script, which ends when perch does. output may be nil.
func (p *Personal) Run(ctx context.Context, dir, script string, output io.Writer, settings ...[2]string) error {
	said, err := shell.Command{
		Script: script, Dir: dir, Environ: p.Environ(ctx, dir, settings...), Output: output, Tail: 8 << 10,
		KeepBackground: true, // as a credential cache
	}.Run(ctx)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	said = agents.PlainOutput(said)
	if problem := Explain(said); problem != nil {
		return problem
	}
	return agents.Problemf(CodeFailed, "git failed (%v):\n%s", err,
		strings.ToValidUTF8(said[max(0, len(said)-1500):], ""))
}

var steersFetch = regexp.MustCompile(`^(core\.(sshcommand|askpass|gitproxy)|credential\.(.*\.)?helper|` +
	`remote\..*\.(uploadpack|vcs|proxy)|http\.(.*\.)?(proxy|sslverify|sslcainfo|sslcapath|curloptresolve)|` +
	`hook\..*\.command)$`)

// Refresh is the one fetch that nobody asks for by name. It has the person's credentials, but runs no program that the
// repository names.
func (p *Personal) Refresh(ctx context.Context, root, remote, branch string) error {
	g := At(ctx, root)
	if i := slices.IndexFunc(g.ownKeys(), steersFetch.MatchString); i >= 0 {
		return agents.Problemf(CodeFailed, "The repository's own config sets %s, which perch obeys only on request.",
			g.ownKeys()[i])
	} else if g.Err != nil {
		return g.Err
	}
	script := Script("export GIT_ALLOW_PROTOCOL=https:http:ssh:git:file",
		Line("fetch", "--quiet", "--no-recurse-submodules", "--no-write-fetch-head", remote, Refspec(remote, branch)))
	return p.Run(ctx, root, script, nil, noPrograms...)
}

// configEnv sets config after some that the environment sets already.
func configEnv(already int, settings [][2]string) (env []string) {
	for i, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", already+i, setting[0]),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", already+i, setting[1]))
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", already+len(settings)))
}
