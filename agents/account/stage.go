package account

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"perch/agents"
)

// stagePrefix begins the name of a scratch folder, which lies beside the login so that one rename can replace that.
const stagePrefix = ".perch-sign-in-"

// LoginStage describes a sign-in that runs in a scratch folder, since its command would first drop the old login.
type LoginStage struct {
	Variable string   `json:"variable" doc:"Points the command at the scratch folder."`
	File     string   `json:"file" doc:"The login, to be replaced by the file of that name in the scratch folder."`
	Linked   []string `json:"linked" doc:"Files that the scratch folder links to."`
	Check    []string `json:"check" doc:"Arguments that must succeed there first."`
}

// stageOf says how to keep an account's login through a sign-in. It is nil if the login is in no danger.
func (s *Service) stageOf(ctx context.Context, a agent, r record) (*LoginStage, error) {
	if a.FragileLogin == nil {
		return nil, nil
	}
	stage := &LoginStage{Variable: a.DirVar, File: filepath.Join(r.Dir, a.FragileLogin.File), Check: a.info.LoginCheck}
	for _, name := range a.FragileLogin.Settings {
		stage.Linked = append(stage.Linked, filepath.Join(r.Dir, name))
	}
	if _, err := os.Stat(stage.File); err == nil {
		return stage, nil
	}
	if _, err := s.runProgram(ctx, r.id, a.info.LoginCheck); err != nil {
		return nil, nil //nolint:nilerr // It is signed out, so there is nothing to lose.
	}
	return nil, agents.Problemf(agents.CodeBusy,
		"%s would drop this login before it has a new one, and keeps it in a keychain, where perch cannot save it.",
		a.info.Title).WithRemedy("Add another account, or sign this one out at the machine first.")
}

// Scratch is the folder of one staged sign-in. A nil Scratch stands for a sign-in in the account's own folder.
type Scratch struct {
	stage       LoginStage
	dir, target string
}

// Open makes the scratch folder, and removes those that a crash has left. For a nil stage it returns nil.
func (stage *LoginStage) Open() (*Scratch, error) {
	if stage == nil {
		return nil, nil
	}
	target, err := filepath.EvalSymlinks(stage.File)
	if err != nil {
		return nil, err
	}
	beside := filepath.Dir(target)
	left, _ := fs.Glob(os.DirFS(beside), stagePrefix+"*") // The pattern is sound.
	for _, name := range left {
		if info, err := os.Lstat(filepath.Join(beside, name)); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(beside, name))
		}
	}
	s := &Scratch{stage: *stage, target: target}
	if s.dir, err = os.MkdirTemp(beside, stagePrefix); err != nil {
		return nil, err
	}
	for _, path := range stage.Linked {
		if _, missing := os.Stat(path); missing == nil {
			err = errors.Join(err, os.Symlink(path, filepath.Join(s.dir, filepath.Base(path))))
		}
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Environ points a command's environment at the scratch folder.
func (s *Scratch) Environ(environ []string) []string {
	if s == nil {
		return environ
	}
	return append(slices.Clip(environ), s.stage.Variable+"="+s.dir)
}

// Commit puts the new login in the old one's place, if the agent's program accepts it. It reads neither.
func (s *Scratch) Commit(ctx context.Context, program string, environ []string) error {
	if s == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, commandWithin)
	defer cancel()
	check := exec.CommandContext(ctx, program, s.stage.Check...)
	check.Env, check.Dir = s.Environ(environ), "/"
	if err := check.Run(); err != nil {
		return fmt.Errorf("the new login does not work (%w), so the old one is kept", err)
	}
	if err := os.Rename(filepath.Join(s.dir, filepath.Base(s.stage.File)), s.target); err != nil {
		return fmt.Errorf("the new login could not be put in place (%w), so the old one is kept", err)
	}
	return nil
}

// Close removes the scratch folder.
func (s *Scratch) Close() {
	if s != nil {
		_ = os.RemoveAll(s.dir) // A later Open tries again.
	}
}
