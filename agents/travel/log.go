package travel

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"perch/agents"
	"perch/agents/bundle"
	"perch/agents/eventlog"
	"perch/agents/session"
	"perch/store"
)

const (
	maxLine = 16 << 20
	// batchBytes is what one commit of an arrival holds, and so how long other sessions wait behind it.
	batchBytes = 512 << 10
	// progressKey is the setting of a session that is arriving: how many lines of the log it has.
	progressKey = "travel:progress"
)

type progress struct {
	Move  string `json:"move"`
	Lines int    `json:"lines"`
}

// eachLine reads an unpacked bundle's log. payload is nil for a feature's kind.
func eachLine(dir string, each func(number int, line Line, payload agents.Payload) error) error {
	file, err := os.Open(filepath.Join(dir, bundle.Log))
	if os.IsNotExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxLine)
	for number := 0; lines.Scan(); number++ {
		var line Line
		err := json.Unmarshal(lines.Bytes(), &line)
		payload, undecoded := agents.Event{Kind: line.Kind, Data: line.Data}.Payload()
		if err != nil || undecoded != nil || line.Kind == "" || len(line.Data) == 0 || line.Data[0] != '{' ||
			slices.Contains(local, line.Kind) {
			return bundle.Bad("line %d of its log is not an event that can travel", number+1)
		} else if err := each(number, line, payload); err != nil {
			return err
		}
	}
	if lines.Err() != nil {
		return bundle.Bad("its log cannot be read: %v", lines.Err())
	}
	return nil
}

type replayed struct {
	event   store.Event
	payload agents.Payload
}

// replay appends the log from a line on, a batch at a time, to a session that is sealed for its arrival.
func (s *Service) replay(ctx context.Context, p plan, from int) error {
	var batch []replayed
	size, next := 0, from
	commit := func() error {
		_, err := s.Sessions.Revise(ctx, agents.Caller{}, p.Session, func(r session.Revision) error {
			if r.State().Seq == 0 {
				return agents.NoSession()
			}
			for _, one := range batch {
				// A session that returns may lack the turns before the part that it is given.
				if _, ends := one.payload.(*agents.TurnEnded); !ends || r.State().Turn != nil {
					r.Replay(one.event, one.payload)
				}
			}
			r.Write(func(tx *store.Tx) error { return tx.SetSetting(p.Session, progressKey, progress{p.Move, next}) })
			return nil
		})
		batch, size = nil, 0
		return err
	}
	err := eachLine(p.Bundle, func(number int, line Line, payload agents.Payload) error {
		if number < from {
			return nil
		}
		// Another session here may hold the conversations that these name.
		if _, binds := payload.(*agents.ConversationBound); binds && p.Fork {
			return nil
		} else if switched, is := payload.(*agents.AgentSwitched); is && p.Fork {
			switched.From.Conversation, switched.From.Turn = "", 0
			line.Data, _ = json.Marshal(switched) // It was decoded from JSON.
		}
		event := store.Event{At: line.At, Kind: line.Kind, Actor: line.Actor, Data: line.Data, Imported: true}
		batch, next = append(batch, replayed{event, payload}), number+1
		if size += len(line.Data) + 200; size < batchBytes {
			return nil
		}
		return commit()
	})
	if err != nil {
		return err
	}
	return commit()
}

// pageLines is how much of a bundle's log is read at a time.
const pageLines = 300

// Page gives an unpacked bundle's log as a session's: the events after a seq, or else those before one, or the last.
func Page(dir string, before, after int64) (page eventlog.Page, err error) {
	file, err := os.Open(filepath.Join(dir, bundle.Log))
	if page.Events = []agents.Event{}; os.IsNotExist(err) {
		return page, nil
	} else if err != nil {
		return page, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxLine)
	for seq := int64(1); seq != before && lines.Scan(); seq++ {
		if len(page.Events) == pageLines {
			if page.More = true; after > 0 {
				break
			}
			page.Events = page.Events[1:]
		}
		if seq > after {
			page.Events = append(page.Events, agents.Event{Seq: seq, Data: bytes.Clone(lines.Bytes()), Imported: true})
		}
	}
	for i := range page.Events {
		var line Line
		e := &page.Events[i]
		if json.Unmarshal(e.Data, &line) != nil {
			return page, bundle.Bad("line %d of its log is not an event", e.Seq)
		}
		e.At, e.Turn, e.Kind, e.Actor, e.Data = line.At, line.Turn, line.Kind, line.Actor, line.Data
	}
	return page, lines.Err()
}
