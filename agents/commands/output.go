package commands

import (
	"context"
	"slices"
	"time"

	"perch/agents/commands/relay"
	"perch/store"
)

const (
	// tailSize is how much of the end of the output is kept for good.
	tailSize = 256 << 10
	// longestWait is within every client's patience.
	longestWait = 8 * time.Second
)

// Reading says which part of the output is wanted.
type Reading struct {
	From  int64 `query:"from" minimum:"0" doc:"An offset in bytes."`
	Limit int64 `query:"limit" minimum:"1" maximum:"1048576" default:"1048576"`
	End   bool  `query:"end" doc:"Skip ahead as far as it takes to reach the end within the limit."`
	Wait  bool  `query:"wait" doc:"Wait some seconds for more, if there is none yet and the command runs."`
}

func (r Reading) start(size int64) int64 {
	if r.End {
		return max(r.From, size-r.Limit)
	}
	return r.From
}

// CommandOutput is a piece of what a command printed, on either stream.
type CommandOutput struct {
	Command ShellCommand `json:"command"`
	From    int64        `json:"from" doc:"The offset of data. It is past the one asked for if bytes were left out."`
	Data    []byte       `json:"data,omitempty" doc:"As printed, so it may begin or end within a character."`
	Size    int64        `json:"size" doc:"The bytes printed so far. It is final if the command has its result."`
	Secret  bool         `json:"secret,omitempty" doc:"The command hides what is typed, as for a password."`
}

// Read returns a piece of a command's output.
func (s *Service) Read(ctx context.Context, sessionID, id string, r Reading) (out CommandOutput, err error) {
	for expired := time.After(longestWait); ; {
		// The result comes before the files, so that a size which is called final is.
		j := s.job(id)
		if out.Command, err = s.Get(ctx, sessionID, id); err != nil {
			return out, err
		} else if j == nil {
			return s.readKept(ctx, sessionID, out.Command, r)
		}
		j.noteRead()
		n, changed := j.latest()
		out.Command.Result, out.Secret = n.result, n.secret && n.result == nil
		files, err := relay.Open(j.folder)
		if err == nil {
			out.Size = files.Size
			out.From, out.Data, err = files.Read(r.start(files.Size), r.Limit)
		}
		if s.job(id) != j {
			continue // Its files may have gone meanwhile.
		}
		if err != nil || !r.Wait || out.Size > r.From || n.result != nil {
			return out, err
		}
		select {
		case <-changed:
		case <-expired:
			return out, nil
		case <-ctx.Done():
			return out, nil
		case <-s.life.Done():
			return out, errClosing()
		}
	}
}

func (s *Service) readKept(ctx context.Context, sessionID string, c ShellCommand, r Reading) (CommandOutput, error) {
	if c.Result == nil || c.Result.Output.Blob == "" {
		return CommandOutput{Command: c}, nil
	}
	kept := c.Result.Output
	blob, err := s.config.Store.Blob(ctx, sessionID, kept.Blob)
	if err != nil {
		return CommandOutput{}, err
	}
	kept.Head = min(max(kept.Head, 0), int64(len(blob))) // It may have come in a bundle.
	out := CommandOutput{Command: c, From: r.start(kept.Size), Size: kept.Size}
	switch tail := blob[kept.Head:]; {
	case out.From < kept.Head && kept.TailFrom == kept.Head:
		out.Data = blob[out.From:]
	case out.From < kept.Head:
		out.Data = blob[out.From:kept.Head]
	case out.From < kept.TailFrom+int64(len(tail)):
		out.From = max(out.From, kept.TailFrom)
		out.Data = tail[out.From-kept.TailFrom:]
	default:
		out.From = kept.Size
	}
	out.Data = out.Data[:min(int64(len(out.Data)), r.Limit)]
	return out, nil
}

// keep returns what stays of the output in a folder, and describes it.
func keep(dir string, kept *KeptOutput) ([]byte, error) {
	files, err := relay.Open(dir)
	if err != nil {
		return nil, err
	}
	start, head, err := files.Read(0, relay.HeadSize)
	if err != nil {
		return nil, err
	} else if start > 0 {
		head = nil
	}
	tailFrom, tail, err := files.Read(max(int64(len(head)), files.Size-tailSize), tailSize)
	if err != nil {
		return nil, err
	}
	blob := slices.Concat(head, tail)
	if len(blob) > 0 {
		*kept = KeptOutput{Size: files.Size, Blob: store.Hash(blob), Head: int64(len(head)), TailFrom: tailFrom}
	}
	return blob, nil
}
