package sessiontest

import (
	"fmt"
	"net"
	"net/url"
	"sync"
	"syscall"
	"testing"
	"time"

	"perch/agents"
	"perch/node/nodetest/perchtest"
)

func medianMS(runs int, run func()) float64 {
	took := make([]time.Duration, runs)
	for i := range took {
		began := time.Now()
		run()
		took[i] = time.Since(began)
	}
	return percentile(took, 50)
}

// grow runs small turns until the session has at least that many events.
func grow(s perchtest.Session, events int64) (head int64) {
	for head < events {
		s.Send(fmt.Sprint("turns ", min((events-head)/9+1, 10_000), "; say grown"))
		s.Send("say done")
		head = s.Await("growth", func(state agents.Session) bool { return state.Status == agents.StatusIdle }).Seq
	}
	return head
}

func BenchmarkLongSession(b *testing.B) {
	r := start(b)
	s := r.NewSession(nil)
	var head int64
	for _, size := range []int64{10_000, 1_000_000} {
		head = grow(s, size)
		var bytes int
		b.ReportMetric(medianMS(21, func() {
			conn := dial(r.Client)
			defer conn.Close()
			conn.send(object{"type": "open", "session": s.ID})
			_, content, _ := conn.ReadMessage()
			bytes = len(content)
		}), fmt.Sprintf("attach-%d-ms", size))
		b.ReportMetric(float64(bytes)/1000, fmt.Sprintf("attach-%d-KB", size))
	}
	b.ReportMetric(medianMS(5, func() {
		conn, seen := dial(r.Client), head-10_000
		defer conn.Close()
		conn.send(object{"type": "open", "session": s.ID, "epoch": conn.epoch, "after": seen})
		conn.until(func(f frame) bool { seen += int64(len(f.Events)); return f.State != nil })
		equal(b, "the last event", seen, head)
	}), "catch-up-ms")

	starts := make([]time.Duration, 9)
	for i := range starts {
		r.Stop(syscall.SIGINT)
		starts[i] = r.timeStart()
	}
	b.ReportMetric(percentile(starts, 50), "start-ms")
}

// timeStart is the time from starting a server to its first answer from the database. The server is stopped again.
func (r rig) timeStart() time.Duration {
	address, _ := url.Parse(r.URL)
	cmd, began := r.Command(r.T.Context(), "serve"), time.Now()
	if err := cmd.Start(); err != nil {
		r.T.Fatal(err)
	}
	defer func() { _ = cmd.Process.Signal(syscall.SIGINT); _ = cmd.Wait() }()
	for ; time.Since(began) < time.Minute; time.Sleep(time.Millisecond) {
		if conn, err := net.Dial("tcp", address.Host); err == nil {
			conn.Close()
			break
		}
	}
	r.Call("GET", "/api/v1/sessions", nil, nil)
	return time.Since(began)
}

func BenchmarkSessionList(b *testing.B) {
	r, dir, made := start(b), b.TempDir(), 0
	for _, size := range []int{10_000, 100_000} {
		var makers sync.WaitGroup
		for range 2 {
			makers.Go(func() {
				for range (size - made) / 2 {
					r.Call("POST", "/api/v1/sessions", object{"dir": dir, "title": "Make the build faster"}, nil)
				}
			})
		}
		makers.Wait()
		made = size
		b.ReportMetric(medianMS(21, func() {
			conn := dial(r.Client)
			defer conn.Close()
			conn.send(object{"type": "list"})
			equal(b, "sessions", len(conn.next().Sessions), 200)
		}), fmt.Sprintf("list-%d-ms", size))
	}
}
