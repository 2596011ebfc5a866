package history

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/agents/history/storage"
)

// An event's seq is made from its record's position, so seqs rise but have holes. A record's last is for the end of a
// turn, and 1 is for the start of the conversation.
const seqsPerRecord = 256

var pageBudget = budget{events: 60, bytes: 1 << 20}

func seqAt(position int64) int64 { return (position + 1) * seqsPerRecord }
func positionOf(seq int64) int64 { return min(max(0, seq/seqsPerRecord-1), storage.End) }

func (r record) shown() []agents.Payload { return r.Events[:min(len(r.Events), seqsPerRecord-1)] }

func (r record) past() (history []eventlog.Past) {
	for _, event := range r.shown() {
		history = append(history, eventlog.Past{At: r.At, Payload: event})
	}
	return history
}

// Get describes a conversation as it is now.
func (s *Service) Get(ctx context.Context, id string) (Standing, error) {
	t, err := s.described(ctx, id)
	if err != nil {
		return Standing{}, err
	}
	defer t.Close()
	state, _, err := s.ownerOf(ctx, id)
	return Standing{t.Conversation, s.held(ctx, t.Conversation), state.ID}, err
}

// Events reads a page straight from a transcript: after a seq, before one, or else at its end.
func (s *Service) Events(ctx context.Context, id string, before, after int64) (eventlog.Page, error) {
	page := eventlog.Page{Events: []agents.Event{}}
	t, err := s.described(ctx, id)
	if err != nil {
		return page, err
	}
	defer t.Close()
	var records []record
	var whole, ended bool
	if after > 0 {
		records, page.More, ended, err = s.following(ctx, t, positionOf(after))
	} else {
		until := int64(storage.End)
		if before > 0 {
			until = positionOf(before)
		}
		records, whole, err = t.tail(until, pageBudget)
		page.More = !whole
		if before > 0 {
			_, _ = t.Forward(until, func(position int64, data []byte) bool {
				ended = t.record(position, data).Prompt() != nil
				return false
			})
		}
	}
	if before == 0 && (after == 0 || !page.More) {
		ended = !s.held(ctx, t.Conversation)
	}
	if whole {
		page.Events = append(page.Events,
			agents.Event{Seq: 1, At: t.Active, Kind: (*agents.Seen)(nil).Kind(), Data: []byte("{}")})
	}
	page.Events = slices.DeleteFunc(append(page.Events, numbered(records, ended)...), func(e agents.Event) bool {
		return e.Seq <= after
	})
	return page, err
}

// following is the records from a position on, whether more follow, and whether the next begins a turn.
func (s *Service) following(
	ctx context.Context, t *transcript, from int64,
) (records []record, more, ended bool, err error) {
	db, err := s.index(ctx)
	if err != nil {
		return nil, false, false, err
	}
	var abandoned [][2]int64
	err = rows(db, func(r *sql.Rows) error {
		var span [2]int64
		err := r.Scan(&span[0], &span[1])
		abandoned = append(abandoned, span)
		return err
	}, `SELECT start, end FROM abandoned WHERE source = ? AND end > ?`, t.ID, from)
	if err != nil {
		return nil, false, false, err
	}
	events, size := 0, 0
	_, err = t.Forward(from, func(position int64, data []byte) bool {
		if slices.ContainsFunc(abandoned, func(span [2]int64) bool {
			return span[0] <= position && position < span[1]
		}) {
			return true
		}
		r := t.record(position, data)
		if len(r.Events) == 0 {
			return true
		}
		more = len(records) > 1 && (events >= pageBudget.events || size >= pageBudget.bytes)
		if more {
			ended = r.Prompt() != nil
			return false
		}
		records, events, size = append(records, r), events+len(r.Events), size+r.size
		return true
	})
	return records, more, ended, err
}

// numbered gives records the form of a log. A turn's number is the seq of its prompt.
func numbered(records []record, ended bool) (all []agents.Event) {
	var start record
	for i, r := range records {
		if i == 0 || r.Prompt() != nil {
			start = r
		}
		history := r.past()
		ends := i == len(records)-1 && ended || i < len(records)-1 && records[i+1].Prompt() != nil
		if ends {
			end := &agents.TurnEnded{
				Outcome: agents.OutcomeCompleted, DurationMS: max(0, r.At.Sub(start.At).Milliseconds()),
			}
			history = append(history, eventlog.Past{At: r.At, Payload: end})
		}
		if prompt := r.Prompt(); prompt != nil {
			prompt.ID = strconv.FormatInt(r.position, 10)
		}
		events, _ := eventlog.Clipped(history)
		for j, e := range events {
			e.Seq, e.Turn = seqAt(r.position)+int64(j), seqAt(start.position)
			if ends && j == len(events)-1 {
				e.Seq = seqAt(r.position) + seqsPerRecord - 1
			}
			e.Data = bytes.ReplaceAll(e.Data, []byte(`"blob":"`), fmt.Appendf(nil, `"blob":"%d-`, r.position))
			all = append(all, e)
		}
	}
	return all
}

// Blob returns a clipped text or a picture. Its name begins with the position of its record.
func (s *Service) Blob(ctx context.Context, id, name string) (blob []byte, err error) {
	t, err := s.described(ctx, id)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	place, hash, _ := strings.Cut(name, "-")
	if position, invalid := strconv.ParseUint(place, 10, 50); invalid == nil {
		err = t.Backward(t.after(int64(position)), func(position int64, data []byte) bool {
			_, blobs := eventlog.Clipped(t.record(position, data).past())
			blob = blobs[hash]
			return false
		})
	}
	if blob == nil && err == nil {
		err = agents.Problemf(agents.CodeNotFound, "The transcript no longer has this text.").
			WithRemedy("Open the conversation again.")
	}
	return blob, err
}

// after is the position that follows a record's.
func (t *transcript) after(position int64) int64 {
	next, _ := t.Forward(position, func(at int64, _ []byte) bool { return at == position })
	return max(next, position+1)
}
