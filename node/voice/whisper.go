package voice

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"perch/agents"
)

// Sweep deletes a recording that a crash has left behind.
func (s *Service) Sweep(context.Context) {
	s.turn <- struct{}{}
	s.endTurn()
}

func (s *Service) endTurn() {
	_ = os.RemoveAll(s.scratch) // The next turn tries again.
	<-s.turn
}

func (s *Service) runWhisper(ctx context.Context, settings stored, wav []byte) (string, error) {
	select {
	case s.turn <- struct{}{}:
		defer s.endTurn()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	path := filepath.Join(s.scratch, "recording.wav")
	if err := errors.Join(os.MkdirAll(s.scratch, 0o700), os.WriteFile(path, wav, 0o600)); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, settings.program(), "--model", settings.ModelFile, "--file", path,
		"--language", cmp.Or(settings.Language, "auto"), "--no-timestamps", "--no-prints")
	var text, complaints strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &text, &complaints, time.Second
	err := cmd.Run()
	// For an unknown language or a file that it cannot read, whisper-cli complains and still exits with 0.
	_, complaint, complained := strings.Cut(complaints.String(), "error: ")
	complaint, _, _ = strings.Cut(complaint, "\n")
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", agents.Problemf(CodeFailed, "whisper.cpp did not finish within %.0f minutes.", patience.Minutes()).
			WithRemedy("Use a smaller model.")
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil, complained && strings.TrimSpace(text.String()) == "":
		if !complained {
			complaint = complaints.String() + " " + err.Error()
		}
		return "", agents.Problemf(CodeFailed, "whisper.cpp failed: %s.", lastWords(complaint)).
			WithRemedy("Check the model file and the language in the app's settings, under Voice.")
	}
	return text.String(), nil
}
