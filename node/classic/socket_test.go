package classic_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/gorilla/websocket"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/node/nodetest/perchtest"
)

type frame = map[string]any

func dial(t *testing.T, s perchtest.Session) *websocket.Conn {
	t.Helper()
	conn, refused := s.Dial("/ws/sessions/" + s.ID)
	if conn == nil {
		t.Fatalf("no socket: %+v", refused)
	}
	return conn
}

// untilStatus returns the frames before the next status, and that status.
func untilStatus(t *testing.T, conn *websocket.Conn) (frames []frame, status any) {
	t.Helper()
	for {
		var f frame
		_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
		if err := conn.ReadJSON(&f); err != nil {
			t.Fatalf("after %d frames: %v", len(frames), err)
		} else if f["type"] == "status" {
			return frames, f["status"]
		}
		frames = append(frames, f)
	}
}

func untilIdle(t *testing.T, conn *websocket.Conn) (frames []frame) {
	t.Helper()
	for {
		more, status := untilStatus(t, conn)
		frames = append(frames, more...)
		if status == "idle" {
			return frames
		}
	}
}

func TestSocketsThatJoinLateOrReadLateMissNothing(t *testing.T) {
	agent := fake.New(t)
	s := perchtest.Start(t, perchtest.Options{Env: agent.Env()}).NewSession(nil)
	prompt, sleeper := dial(t, s), dial(t, s)
	untilIdle(t, prompt)
	untilIdle(t, sleeper)
	// The long messages are more than the buffers of the socket that is not read can take.
	steps := append(slices.Repeat([]string{"deltas 30000"}, 12), "wait flood")
	for i := range 1500 {
		steps = append(steps, fmt.Sprint("say ", i))
	}
	s.Send(strings.Join(append(steps, "garbage", "wait end"), ";"))
	perchtest.Await(t, "the long messages", func() bool { return len(perchtest.Payloads[agents.Message](s)) == 12 })
	agent.Open("flood")
	var late []*websocket.Conn
	var replays [][]frame
	for range 6 {
		conn := dial(t, s)
		replay, status := untilStatus(t, conn)
		if status != "running" || len(replay) > 200 {
			t.Fatalf("a replay of %d rows ended with %v", len(replay), status)
		}
		late, replays = append(late, conn), append(replays, replay)
	}
	agent.Open("end")

	all := untilIdle(t, prompt)
	outputs := 0
	for _, f := range all {
		if f["type"] == "output" {
			outputs++
		}
	}
	if outputs != 12+1500+1 {
		t.Fatalf("got %d outputs, want every message and the stray line", outputs)
	}
	for i, conn := range late {
		seen := append(replays[i], untilIdle(t, conn)...)
		if len(seen) < 200 || !cmp.Equal(seen[1:], all[len(all)-len(seen)+1:]) {
			t.Errorf("the %d frames of late socket %d are not the end of the session", len(seen), i)
		}
	}
	if !cmp.Equal(untilIdle(t, sleeper), all) {
		t.Error("the socket that was not read saw something else")
	}
	if replay := untilIdle(t, dial(t, s)); !cmp.Equal(replay, all[len(all)-201:len(all)-1]) {
		t.Errorf("the replay has %d rows, want the 200 before done", len(replay))
	}
}
