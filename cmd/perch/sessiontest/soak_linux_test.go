package sessiontest

import (
	"math"
	"testing"
	"time"

	"perch/agents"
	"perch/node/nodetest/perchtest"
)

// footprint is what a server holds, by its own metrics.
type footprint struct{ goroutines, descriptors, heapMiB float64 }

// footprint is the least of each figure over three collections, which empty the pools. The requests bring them on.
func (r rig) footprint() footprint {
	const collections = "go_gc_duration_seconds_count"
	least := footprint{math.Inf(1), math.Inf(1), math.Inf(1)}
	first := r.metrics()
	for m, began := first, time.Now(); m[collections] < first[collections]+3; m = r.metrics() {
		if time.Since(began) > perchtest.Patience {
			r.T.Fatalf("no collection shows in %v", m)
		}
		least = footprint{min(least.goroutines, m["go_goroutines"]), min(least.descriptors, m["process_open_fds"]),
			min(least.heapMiB, m["go_memstats_heap_alloc_bytes"]/(1<<20))}
	}
	if least.goroutines*least.descriptors*least.heapMiB == 0 {
		r.T.Fatalf("the metrics lack a figure: %+v", least)
	}
	return least
}

// soak runs sessions to their end, a round at a time, beside a socket that opens each of them and never reads.
func (r rig) soak(rounds int) {
	stalled := dial(r.Client)
	defer stalled.Close()
	stalled.send(object{"type": "list"})
	for round := range rounds {
		s := r.NewSession(nil)
		// The server may have dropped it by now.
		_ = stalled.WriteJSON(object{"type": "open", "session": s.ID})
		live := open(r.Client, s)
		s.Send("deltas 20000; messages 2000; huge 2000000; child; ask make")
		live.until(func(f frame) bool { return f.State != nil && len(f.State.Asks) > 0 })
		s.Answer(s.AwaitAsk(), agents.Answer{Allow: true})
		live.until(endsTurn)
		live.Close()
		if round%2 == 0 {
			s.Call("DELETE", s.Path, nil, nil)
		} else {
			awaitParked(s)
		}
	}
	r.awaitNoProcess()
}

// leftBySoak is how much more the server holds after a soak than after a short one, which opens what is opened once.
// It gives the server time to get back to where it was.
func leftBySoak(t testing.TB, rounds int) (left footprint) {
	r := start(t, "--idle-timeout", "50ms")
	r.soak(2)
	before := r.footprint()
	r.soak(rounds)
	for began := time.Now(); ; {
		after := r.footprint()
		left = footprint{
			after.goroutines - before.goroutines, after.descriptors - before.descriptors,
			after.heapMiB - before.heapMiB,
		}
		if left.negligible() || time.Since(began) > perchtest.Patience {
			return left
		}
	}
}

func (f footprint) negligible() bool { return f.goroutines <= 0 && f.descriptors <= 0 && f.heapMiB < 1 }

func TestSoakWithAStalledReaderLeavesNothingBehind(t *testing.T) {
	if left := leftBySoak(t, 10); !left.negligible() {
		t.Errorf("the server still holds %+v", left)
	}
}

func BenchmarkSoak(b *testing.B) {
	left := leftBySoak(b, 100)
	b.ReportMetric(left.goroutines, "goroutines")
	b.ReportMetric(left.descriptors, "descriptors")
	b.ReportMetric(left.heapMiB, "heap-MiB")
}
