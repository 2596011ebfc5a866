package commands

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/commands/relay"
)

const (
	// MaxLine is the longest line that every system's terminal takes.
	MaxLine = 1000
	// maxInput bounds what waits in a holder's memory for a command that does not read. A line counts as MaxLine at
	// least.
	maxInput = 4 << 20
	// inputPatience is a holder's time to accept input.
	inputPatience = 8 * time.Second
)

// CommandInput is a line for a command that reads one.
type CommandInput struct {
	Line string `json:"line,omitempty" maxLength:"100000" doc:"Without its line end. At a terminal, one line of at most 1,000 bytes."`
	End  bool   `json:"end,omitempty" doc:"Send no line, and end the input as Ctrl-D does."`
}

// Enter types into a command, and returns when its holder has that. Nothing is stored but what the terminal shows.
func (s *Service) Enter(ctx context.Context, sessionID, id string, in CommandInput) error {
	j := s.job(id)
	c, err := s.Get(ctx, sessionID, id)
	switch {
	case err != nil:
		return err
	case j == nil || c.Result != nil:
		return errEnded()
	case in.End && in.Line != "":
		return agents.Problemf(agents.CodeInvalid, "This is both a line and the end of the input.").
			WithRemedy("Send the line first.")
	case !c.Plain && (len(in.Line) > MaxLine || strings.ContainsAny(in.Line, "\r\n")):
		return agents.Problemf(agents.CodeInvalid, "A terminal takes one line of at most %d bytes.", MaxLine).
			WithRemedy("Put longer input in a file, and redirect it with `<`.")
	case !in.End && j.entered.Add(int64(max(len(in.Line), MaxLine))) > maxInput:
		return agents.Problemf(agents.CodeTooLarge, "The command's input is over the limit of 4 MiB or 4,000 lines.").
			WithRemedy("Put it in a file, and redirect it with `<`.")
	}
	if err := s.guestProblem(ctx, sessionID); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, inputPatience)
	defer cancel()
	n, err := j.await(ctx, func(n news) bool { return n.conn != nil || n.result != nil })
	var number uint64
	if err == nil && n.result == nil {
		data, _ := json.Marshal(relay.Input(in)) // It always encodes.
		number = j.write(append(data, '\n'))
		n, err = j.await(ctx, func(n news) bool { return n.written >= number || n.result != nil })
	}
	if err != nil {
		return agents.Problemf(agents.CodeBusy, "The command's holder did not answer, and may still get this input.").
			WithRemedy("Look at its output before you send it again.")
	} else if number == 0 || n.written < number {
		return errEnded()
	}
	return nil
}

// CodeEnded refuses input for a command that no longer runs.
const CodeEnded = "command_ended"

func errEnded() error {
	return agents.Problemf(CodeEnded, "The command has ended.").WithRemedy("Run it again to give it input.")
}

// Stop asks a command to end, with all that it started. It does nothing to one that has ended.
func (s *Service) Stop(ctx context.Context, sessionID, id string) error {
	_, err := s.Get(ctx, sessionID, id)
	if j := s.job(id); err == nil && j != nil {
		j.stop(nil)
	}
	return err
}

// Wait returns a command once it has its result.
func (s *Service) Wait(ctx context.Context, sessionID, id string) (ShellCommand, error) {
	j := s.job(id)
	c, err := s.Get(ctx, sessionID, id)
	if err != nil || j == nil {
		return c, err
	}
	n, err := j.await(ctx, func(n news) bool { return n.result != nil })
	c.Result = n.result
	return c, err
}

// StopAll ends a session's commands, and waits for that.
func (s *Service) StopAll(ctx context.Context, sessionID string) error {
	for _, j := range s.all() {
		if j.session.ID != sessionID {
			continue
		}
		j.stop(nil)
		if _, err := j.await(ctx, func(n news) bool { return n.result != nil }); err != nil {
			return err
		}
	}
	return nil
}

// Tail is the end of a command's output, with no control characters.
func (s *Service) Tail(ctx context.Context, sessionID, id string, size int64) (string, error) {
	out, err := s.Read(ctx, sessionID, id, Reading{Limit: size, End: true})
	return agents.PlainOutput(string(out.Data)), err
}
