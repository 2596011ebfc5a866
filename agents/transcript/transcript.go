// Package transcript writes a session as a document that stands alone.
package transcript

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"perch/agents"
	"perch/store"
)

const pageBytes = 1 << 20

// Transcript is a session up to the moment at which it was found.
type Transcript struct {
	store   *store.Store
	session agents.Session
	through int64 // the last turn, unless 0
}

// Through is the same without the turns after one.
func (t Transcript) Through(turn int64) *Transcript {
	t.through = turn
	return &t
}

// Find takes a session's id, or any beginning of it that no other shares.
func Find(ctx context.Context, s *store.Store, id string) (*Transcript, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	states, err := s.SessionsBeginning(ctx, id, 2)
	switch {
	case err != nil:
		return nil, err
	case len(states) == 0:
		return nil, &agents.Problem{Code: agents.CodeNotFound, Detail: fmt.Sprintf("There is no session %q.",
			id), Remedy: "`perch ls` lists them."}
	case len(states) > 1:
		return nil, &agents.Problem{Code: agents.CodeInvalid, Detail: fmt.Sprintf("Several sessions begin with %q.",
			id), Remedy: "Give more of the id."}
	}
	t := &Transcript{store: s}
	return t, json.Unmarshal(states[0], &t.session)
}

func (t *Transcript) each(ctx context.Context, visit func(agents.Event) error) error {
	for after := int64(0); after < t.session.Seq; {
		events, err := t.store.EventsAfter(ctx, t.session.ID, after, t.session.Seq, pageBytes)
		if err != nil {
			return err
		} else if len(events) == 0 {
			return &agents.Problem{Code: agents.CodeNotFound, Detail: "The session was deleted during the export."}
		}
		for _, e := range events {
			after = e.Seq
			if err == nil && (t.through == 0 || e.Turn <= t.through) {
				err = visit(agents.Event(e))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// blob is text if it can be, and base64 otherwise.
type blob struct {
	Text   *string `json:"text,omitempty"`
	Base64 []byte  `json:"base64,omitempty"`
}

// JSON writes the state, every event and every blob, one to a line. Nothing is left out.
func (t *Transcript) JSON(ctx context.Context, to io.Writer) error {
	w := bufio.NewWriter(to) // it keeps its first error for Flush
	// These are the control characters that encoding/json lets through, and that a terminal may act on.
	controls := regexp.MustCompile(`[\x7f-\x9f]`)
	write := func(before string, value any) error {
		data, err := json.Marshal(value)
		fmt.Fprintf(w, "%s%s", before, controls.ReplaceAllFunc(data, func(c []byte) []byte {
			r, _ := utf8.DecodeRune(c)
			return fmt.Appendf(nil, `\u%04x`, r)
		}))
		return err
	}
	if err := write(`{"session":`, t.session); err != nil {
		return err
	}
	fmt.Fprint(w, ",\n\"events\":[")
	comma := "\n"
	err := t.each(ctx, func(e agents.Event) error {
		err := write(comma, e)
		comma = ",\n"
		return err
	})
	if err != nil {
		return err
	}
	ids, err := t.store.BlobIDs(ctx, t.session.ID)
	if err != nil {
		return err
	}
	fmt.Fprint(w, "],\n\"blobs\":{")
	comma = "\n"
	for _, id := range ids {
		data, err := t.store.Blob(ctx, t.session.ID, id)
		if err != nil {
			return err
		}
		content := blob{Base64: data}
		if utf8.Valid(data) {
			content = blob{Text: new(string(data))}
		}
		if err := write(fmt.Sprintf("%s%q:", comma, id), content); err != nil {
			return err
		}
		comma = ",\n"
	}
	fmt.Fprint(w, "}}\n")
	return w.Flush()
}
