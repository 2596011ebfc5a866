package commands

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/commands/relay"
	"perch/agents/folder"
	"perch/agents/holder"
	"perch/store"
)

// CodeGuestCanEdit refuses a command, and stops one, while a guest may write the files that it could run.
const CodeGuestCanEdit = "guest_can_edit"

const (
	maxCommand = 16 << 10
	maxRunning = 32
	// treePatience is Config.Tree's time.
	treePatience = 4 * time.Second
)

// Launch says what to run, and how. Only what ShellCommand repeats of it is stored.
type Launch struct {
	// Command is a script for the person's shell. With Argv it is only shown.
	Command string
	// Argv, if not empty, is run with no shell.
	Argv []string
	// Dir is the session's folder by default.
	Dir string
	// Environ is the whole environment. If it is nil, it is that of the person's shell.
	Environ []string
	// Env is laid over that, as by agents.LayOver.
	Env []string
	// Plain gives it pipes instead of a terminal, so that it cannot ask at one.
	Plain bool
	// Outside runs it uncontained, whatever the session's mode.
	Outside bool
	// Owner names the feature that runs it, and is empty for what the person typed.
	Owner string

	wrapper []string
}

// Start runs a command, and returns once its process has started or has failed to. A repeat with the caller's key
// returns the same command, and never runs it again.
func (s *Service) Start(
	ctx context.Context, caller agents.Caller, sessionID string, launch Launch,
) (ShellCommand, error) {
	launch.Command = strings.TrimSpace(strings.ReplaceAll(launch.Command, "\r\n", "\n"))
	if err := checkCommand(launch.Command); err != nil {
		return ShellCommand{}, err
	}
	id := IDFor(sessionID, cmp.Or(caller.Key, rand.Text()))
	release, err := s.starting.Take(ctx, id[:2]) // A lock is never freed, so few names are used.
	if err != nil {
		return ShellCommand{}, err
	}
	defer release()
	// From here on, a caller that gives up leaves nothing half done.
	ctx = s.life
	var earlier ShellCommand
	if found, err := s.config.Store.Setting(ctx, sessionID, commandKey+id, &earlier); err != nil {
		return earlier, err
	} else if found && earlier.Command != launch.Command {
		return ShellCommand{}, agents.Problemf(agents.CodeKeyReused,
			"This idempotency key belongs to another command.").WithRemedy("Use a new key for each new command.")
	} else if found {
		return earlier, nil
	}
	j, err := s.prepare(ctx, sessionID, id, &launch)
	if err == nil {
		err = s.admit(j)
	}
	if err != nil {
		return ShellCommand{}, err
	}
	caller.Key = "" // It is stored as the command's id.
	_, err = s.config.Sessions.Record(ctx, caller, sessionID, &CommandStarted{j.ShellCommand},
		func(tx *store.Tx) error {
			if err := tx.SetSetting(sessionID, commandKey+id, j.ShellCommand); err != nil {
				return err
			}
			return tx.SetSetting(sessionID, openKey+id, j.open)
		})
	if err != nil {
		s.forget(j)
		s.work.Done()
		return ShellCommand{}, err
	}
	failure := holder.Start(s.holderConfig(j, launch))
	go func() {
		defer s.work.Done()
		s.follow(j, failure)
	}()
	s.config.Changed("commands")
	return j.ShellCommand, nil
}

// IDFor is the id of the command that is started with an idempotency key.
func IDFor(sessionID, key string) string { return store.Hash([]byte(sessionID + " " + key))[:20] }

func checkCommand(command string) error {
	switch {
	case command == "":
		return agents.Problemf(agents.CodeInvalid, "The command is empty.").
			WithRemedy("Type one, such as `git status`.")
	case len(command) > maxCommand:
		return agents.Problemf(agents.CodeTooLarge, "The command is over the limit of 16 KiB.").
			WithRemedy("Put it in a file, and run that.")
	case strings.ContainsRune(command, 0):
		return agents.Problemf(agents.CodeInvalid, "The command holds a NUL character.").WithRemedy("Take it out.")
	}
	return nil
}

// prepare completes a launch. It does all that is slow, so that little lies between the commit and the start.
func (s *Service) prepare(ctx context.Context, sessionID, id string, launch *Launch) (*job, error) {
	state, err := s.config.Sessions.Get(ctx, sessionID)
	if err = cmp.Or(err, state.Sealed()); err != nil {
		return nil, err
	}
	halt, err := s.config.Sessions.LastHalt(ctx)
	if err != nil {
		return nil, err
	}
	if launch.Dir, err = folder.Existing(cmp.Or(launch.Dir, state.Spec.Dir)); err != nil {
		return nil, err
	}
	if launch.Environ == nil {
		launch.Environ = s.config.Login.Environ(ctx)
	}
	if !launch.Outside {
		if launch.wrapper, err = s.config.Wrapper(ctx, state, launch.Environ); err != nil {
			return nil, err
		}
	}
	tree := s.tree(state)
	if err := s.guestProblem(ctx, sessionID); err != nil {
		return nil, err
	}
	return newJob(state, open{Halt: halt, ShellCommand: ShellCommand{
		ID: id, Command: launch.Command, Dir: launch.Dir, Owner: launch.Owner, Plain: launch.Plain,
		Outside: launch.Outside && state.Spec.IsContained(),
		Turn:    state.TurnNumber(), Started: time.Now().UTC(), Tree: tree,
	}}, s.config.Dir), nil
}

func (s *Service) tree(state agents.Session) string {
	if s.config.Tree == nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(s.life, treePatience)
	defer cancel()
	return s.config.Tree(ctx, state)
}

func (s *Service) guestProblem(ctx context.Context, sessionID string) error {
	state, err := s.config.Sessions.Get(ctx, sessionID)
	if err != nil || !state.Spec.OthersEdit() && !s.config.GuestEdits(ctx, sessionID) {
		return err
	}
	return agents.Problemf(CodeGuestCanEdit, "Commands are off while a guest can edit this session's files.").
		WithRemedy("Revoke the share link, and look over the guest's changes first.")
}

// admit lists a job, and counts it as work.
func (s *Service) admit(j *job) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	running := 0
	for _, other := range s.jobs {
		if n, _ := other.latest(); n.result == nil {
			running++
		}
	}
	if s.closing {
		return errClosing()
	} else if running >= maxRunning {
		return agents.Problemf(agents.CodeBusy, "%d commands are running on this machine already.", maxRunning).
			WithRemedy("Stop one, or wait for one to end.")
	}
	s.jobs[j.ID] = j
	s.work.Add(1)
	return nil
}

func errClosing() error {
	return agents.Problemf(agents.CodeUnavailable, "perch is stopping.").WithRemedy("Try again once it is back.")
}

func (s *Service) holderConfig(j *job, launch Launch) holder.Config {
	argv := launch.Argv
	if len(argv) == 0 {
		argv = []string{cmp.Or(s.config.Login.Shell(), "/bin/sh"), "-c", launch.Command}
	}
	return holder.Config{
		Dir: j.folder, Launcher: s.config.Launcher, HoldFor: s.config.HoldFor, WorkDir: launch.Dir,
		Path: s.config.Launcher[0], Args: relay.Args(j.folder, !launch.Plain, slices.Concat(launch.wrapper, argv)),
		Env: agents.LayOver(launch.Environ, slices.Concat(withoutScreen(launch), launch.Env)),
	}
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
