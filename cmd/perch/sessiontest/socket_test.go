package sessiontest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"perch/agents"
	"perch/node/nodetest/perchtest"
)

func TestListFollowsChangesAndCatchesUpFromItsCursor(t *testing.T) {
	r := start(t)
	kept, changed, deleted := r.NewSession(nil), r.NewSession(nil), r.NewSession(nil)
	first := dial(r.Client)
	first.send(object{"type": "list"})
	equal(t, "sessions at first", len(first.next().Sessions), 3)
	kept.Change(object{"pinned": true})
	cursor := first.until(func(f frame) bool { return len(f.Sessions) == 1 && f.Sessions[0].Pinned }).Cursor

	changed.Change(object{"title": "renamed"})
	deleted.Call("DELETE", deleted.Path, nil, nil)
	second := dial(r.Client)
	second.send(object{"type": "list", "epoch": second.epoch, "after": cursor})
	if f := second.next(); f.Reset || len(f.Sessions) != 1 || f.Sessions[0].Title != "renamed" ||
		!slices.Equal(f.Deleted, []string{deleted.ID}) {
		t.Errorf("the catch-up is %+v", f)
	}
	second.send(object{"type": "list", "epoch": "another", "after": cursor})
	equal(t, "sessions after a reset", len(second.until(func(f frame) bool { return f.Reset }).Sessions), 2)
}

func TestColdOpenSendsTheLastTurnsAndOlderOnesPageIn(t *testing.T) {
	r := start(t)
	s := r.begin("turns 150; say last")
	awaitSaid(s, "last")
	head := s.AwaitRest().Seq
	conn := dial(r.Client)
	conn.send(object{"type": "open", "session": s.ID})
	f := conn.next()
	if !f.Reset || !f.More || f.State.Seq != head || f.Events[0].Kind != "turn_started" {
		t.Fatalf("reset %v, more %v, first event %+v", f.Reset, f.More, f.Events[0])
	}
	events := f.Events
	for more := true; more; {
		var page frame
		s.Call("GET", s.Path+"/events?before="+fmt.Sprint(events[0].Seq), nil, &page)
		events, more = append(page.Events, events...), page.More
	}
	if diff := cmp.Diff(s.Events(), events); diff != "" {
		t.Error(diff)
	}
	refused(t, s.Do("GET", s.Path+"/events?after=1&epoch=another", nil), 409, "epoch_changed")

	s.Call("DELETE", s.Path, nil, nil)
	equal(t, "the frame after a delete", conn.until(func(f frame) bool { return f.Type == "error" }).Problem.Code,
		"not_found")
}

func TestStalledReaderDelaysNobodyAndMissesNothing(t *testing.T) {
	r := start(t)
	s := r.NewSession(nil)
	stalled := dial(r.Client)
	stalled.send(object{"type": "open", "session": s.ID, "epoch": stalled.epoch})
	live := view(r.Client, nil, s.ID)
	head := s.Run("deltas 20000; messages 5000").Seq
	perchtest.Await(t, "the live reader", func() bool { return int64(len(live.transcript(s.ID))) == head })
	var seen int64
	stalled.until(func(f frame) bool {
		for _, e := range f.Events {
			seen++
			equal(t, "seq", e.Seq, seen)
		}
		return seen == head
	})
	long := perchtest.Payloads[agents.Message](s)[0]
	equal(t, "deltas in the whole message", len(strings.Fields(s.Do("GET", s.Path+"/blobs/"+long.Blob, nil).Body)),
		20000)
}

func TestBadFrameLeavesTheSocketOpen(t *testing.T) {
	conn := dial(start(t).Client)
	conn.send(object{"type": 5})
	equal(t, "answer", conn.next().Problem.Code, "invalid")
	conn.send(object{"type": "from_the_future"})
	conn.send(object{"type": "ping"})
	equal(t, "answer", conn.until(func(f frame) bool { return f.Type != "changed" }).Type, "heartbeat")
}

func TestCompactDeltasAreBareOnlyWhereTheyGoOnFromTheLast(t *testing.T) {
	r := start(t)
	conn, plain := dial(r.Client), dial(r.Client)
	sessions := []perchtest.Session{r.NewSession(nil), r.NewSession(nil)}
	for _, s := range sessions {
		conn.send(object{"type": "open", "session": s.ID, "compact": true})
		conn.until(func(f frame) bool { return f.State != nil })
	}
	plain.send(object{"type": "open", "session": sessions[0].ID})
	plain.until(func(f frame) bool { return f.State != nil })
	sessions[0].Send("deltas 200 400")
	sessions[1].Send("deltas 20 100")
	texts, last, bare := map[string]string{}, "", 0
	for ended := 0; ended < 2; {
		switch f := conn.read(); {
		case f.Type == "":
			texts[last], bare = texts[last]+f.Text, bare+1
		case f.Type == "delta" && f.Offset == len(texts[f.Session]):
			texts[f.Session], last = texts[f.Session]+f.Text, f.Session
		case f.Type == "delta":
			t.Fatalf("a delta at %d follows %d bytes", f.Offset, len(texts[f.Session]))
		case endsTurn(f):
			ended++
		}
	}
	for _, s := range sessions {
		if !strings.HasPrefix(s.Said(), texts[s.ID]) || bare == 0 {
			t.Errorf("%d bare frames gave %q of %q", bare, texts[s.ID], s.Said())
		}
	}
	plain.until(func(f frame) bool {
		if f.Type == "" {
			t.Error("a client that did not ask got a bare frame")
		}
		return endsTurn(f)
	})
}
