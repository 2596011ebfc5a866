package host

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"
	"time"
)

// retryHoldAfter is the wait before a hold that was refused is tried again.
const retryHoldAfter = 5 * time.Minute

// wakeLock is something that keeps the machine awake until it is released.
type wakeLock struct {
	release func() error
	lost    <-chan struct{} // nil if it cannot be lost
}

// hold is a wakeLock that is taken and released as it is wanted.
type hold struct {
	take func(context.Context) (*wakeLock, error)

	wakeLock *wakeLock
	err      error // of the last attempt
	retryAt  time.Time
}

func (h *hold) set(ctx context.Context, wanted bool, now time.Time) {
	if h.wakeLock != nil {
		select {
		case <-h.wakeLock.lost:
			_ = h.wakeLock.release()
			h.wakeLock = nil
		default:
		}
	}
	switch {
	case now.Before(h.retryAt) || wanted == (h.wakeLock != nil):
		return
	case wanted:
		h.wakeLock, h.err = h.take(ctx)
	default:
		if h.err = h.wakeLock.release(); h.err == nil {
			h.wakeLock = nil
		}
	}
	if h.err != nil {
		h.retryAt = now.Add(retryHoldAfter)
	}
}

// inhibit runs a program that holds off sleep while its command runs. That command is cat on a pipe from perch: its
// echo proves the hold, and the hold ends with perch however perch ends.
func (s System) inhibit(args ...string) (*wakeLock, error) {
	ctx, kill := context.WithCancel(context.Background())
	cmd, err := s.command(ctx, append(args, "cat")...)
	if err != nil {
		kill()
		return nil, err
	}
	var said strings.Builder
	cmd.Stderr = &said
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	tooSlow := time.AfterFunc(programWithin, func() { in.Close(); out.Close(); kill() })
	_, _ = in.Write([]byte("\n")) // If this fails, so does the read.
	_, echoErr := out.Read(make([]byte, 1))
	tooSlow.Stop()
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		err = cmd.Wait()
	}()
	release := func() error {
		defer kill()
		defer time.AfterFunc(time.Second, kill).Stop()
		in.Close()
		<-exited
		return nil
	}
	if echoErr != nil {
		_ = release()
		return nil, failure(args[0], said.String(), err)
	}
	return &wakeLock{release, exited}, nil
}

func (s System) inhibitLinux(what string) (*wakeLock, error) {
	return s.inhibit("systemd-inhibit", "--what="+what, "--mode=block", "--who=perch",
		"--why=Coding agents are at work")
}

func (s System) holdAwake(context.Context) (*wakeLock, error) {
	if s.mac() {
		return s.inhibit("caffeinate", "-i")
	}
	if held, err := s.inhibitLinux("idle:sleep"); err == nil {
		return held, nil
	}
	return s.inhibitLinux("idle") // It is all that some systems allow a service with no login session.
}

var sleepDisabled = regexp.MustCompile(`SleepDisabled\s+1`)

// holdLid keeps a shut laptop awake. On macOS that outlasts perch and even a reboot, so a marker file comes first.
func (s System) holdLid(ctx context.Context, marker string) (*wakeLock, error) {
	if !s.mac() {
		return s.inhibitLinux("handle-lid-switch:sleep")
	}
	if now, _ := s.run(ctx, "pmset", "-g"); sleepDisabled.MatchString(now) {
		return &wakeLock{release: func() error { return nil }}, nil // It is the owner's own setting.
	}
	file, err := os.Create(marker)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return nil, err
	}
	// It runs to its end even during a stop, since one that is cut short may have taken effect.
	if err := s.sudo(context.WithoutCancel(ctx), macDisableSleep); err != nil {
		return nil, errors.Join(err, os.Remove(marker))
	}
	return s.markedLid(marker), nil
}

// markedLid is the wakeLock that a marker stands for, or nil without one.
func (s System) markedLid(marker string) *wakeLock {
	if _, err := os.Stat(marker); err != nil || !s.mac() {
		return nil
	}
	return &wakeLock{release: func() error {
		if err := s.sudo(context.Background(), macEnableSleep); err != nil {
			return err
		}
		return os.RemoveAll(marker)
	}}
}
