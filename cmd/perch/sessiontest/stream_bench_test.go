package sessiontest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/shirou/gopsutil/v4/process"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
)

func percentile(samples []time.Duration, p int) float64 {
	slices.Sort(samples)
	return float64(samples[len(samples)*p/100]) / float64(time.Millisecond)
}

// delays is how late each time stamp in a delta is.
func delays(text string) (late []time.Duration) {
	now := time.Now()
	for stamp := range strings.FieldsSeq(text) {
		nanoseconds, _ := strconv.ParseInt(stamp, 10, 64)
		late = append(late, now.Sub(time.Unix(0, nanoseconds)))
	}
	return late
}

func open(c perchtest.Client, s perchtest.Session) socket {
	conn := dial(c)
	conn.send(object{"type": "open", "session": s.ID, "compact": true})
	conn.until(func(f frame) bool { return f.State != nil })
	return conn
}

func endsTurn(f frame) bool {
	return slices.ContainsFunc(f.Events, func(e agents.Event) bool { return e.Kind == "turn_ended" })
}

func (s socket) delaysOfTurn() (late []time.Duration) {
	s.until(func(f frame) bool { late = append(late, delays(f.Text)...); return endsTurn(f) })
	return late
}

// warm returns a session whose agent is running.
func (r rig) warm() perchtest.Session {
	s := r.NewSession(nil)
	s.Run("say ready")
	return s
}

func (r rig) process() *process.Process { return &process.Process{Pid: int32(r.PID())} }

func (r rig) residentMiB() float64 {
	memory, err := r.process().MemoryInfo()
	if err != nil {
		r.T.Fatal(err)
	}
	return float64(memory.RSS) / (1 << 20)
}

func (r rig) metrics() map[string]float64 {
	values := map[string]float64{}
	for line := range strings.Lines(r.Do("GET", "/metrics", nil).Body) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[name], _ = strconv.ParseFloat(value, 64)
	}
	return values
}

func onTailnet(b *testing.B) (rig, perchtest.Client) {
	lab, agent := nodetest.Start(b), fake.New(b)
	r := rig{lab.Serve(b, "bench", perchtest.Options{Env: agent.Env()}), agent}
	return r, lab.Join(b, "phone", nodetest.Machine{}).At(b, nodetest.URL("bench"))
}

const pacedDeltas, paced = 1000, "deltas 1000 200"

// barePipe starts an agent with no perch, and returns what runs a turn on it.
func barePipe(b *testing.B, agent fake.Agent, script string, deltas int) func() []time.Duration {
	cmd := exec.Command(agent.Path)
	cmd.Env = agent.Env()
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { in.Close(); _ = cmd.Wait() })
	return func() (late []time.Duration) {
		fmt.Fprintf(in, `{"type":"user","message":{"content":%q}}`+"\n", script)
		for lines := bufio.NewScanner(out); len(late) < deltas && lines.Scan(); {
			var line struct {
				Event struct{ Delta struct{ Text string } }
			}
			_ = json.Unmarshal(lines.Bytes(), &line)
			late = append(late, delays(line.Event.Delta.Text)...)
		}
		return late
	}
}

func BenchmarkDeltaThroughBarePipe(b *testing.B) {
	b.ReportMetric(percentile(barePipe(b, fake.New(b), paced, pacedDeltas)(), 50), "p50-ms")
}

func BenchmarkFiftyBarePipes(b *testing.B) {
	agent, late := fake.New(b), make([][]time.Duration, 50)
	var turns []func() []time.Duration
	for range late {
		turns = append(turns, barePipe(b, agent, paced, pacedDeltas))
	}
	var readers sync.WaitGroup
	for i, turn := range turns {
		readers.Go(func() { late[i] = turn() })
	}
	readers.Wait()
	b.ReportMetric(percentile(slices.Concat(late...), 99), "p99-ms")
}

// processorTime is the seconds that the server, its holders and its agents have used.
func (r rig) processorTime() map[string]float64 {
	used := map[string]float64{}
	for _, p := range append(r.processes(), spawned{&os.Process{Pid: r.PID()}, "server"}) {
		if times, err := (&process.Process{Pid: int32(p.Pid)}).Times(); err == nil {
			used[p.role] += times.User + times.System
		}
	}
	return used
}

func measureDelta(b *testing.B, r rig, reader perchtest.Client) {
	floor := percentile(barePipe(b, fake.New(b), paced, pacedDeltas)(), 50)
	s := r.warm()
	conn := open(reader, s)
	s.Send(paced)
	delay := percentile(conn.delaysOfTurn(), 50)
	b.ReportMetric(delay, "p50-ms")
	b.ReportMetric(delay/floor, "times-the-pipe")
}

func BenchmarkDeltaOnLoopback(b *testing.B) {
	r := start(b)
	measureDelta(b, r, r.Client)
}

func BenchmarkDeltaOnTailnet(b *testing.B) {
	r, phone := onTailnet(b)
	measureDelta(b, r, phone)
}

func BenchmarkFloodToTwentyReaders(b *testing.B) {
	const deltas = 50_000
	r := start(b)
	s := r.warm()
	var readers sync.WaitGroup
	for range 20 {
		conn := open(r.Client, s)
		readers.Go(func() { conn.until(endsTurn) })
	}
	began := time.Now()
	s.Send(fmt.Sprint("deltas ", deltas))
	readers.Wait() // A reader that was dropped has failed the benchmark.
	b.ReportMetric(deltas/time.Since(began).Seconds(), "deltas/s")
}

func BenchmarkFiftySessions(b *testing.B) {
	r := start(b)
	var sessions []perchtest.Session
	var readers sync.WaitGroup
	late := make([][]time.Duration, 50)
	for range late {
		sessions = append(sessions, r.warm())
	}
	for i, s := range sessions {
		conn := open(r.Client, s)
		readers.Go(func() { late[i] = conn.delaysOfTurn() })
	}
	before := r.processorTime()
	for _, s := range sessions {
		s.Send(paced)
	}
	readers.Wait()
	all := slices.Concat(late...)
	for role, used := range r.processorTime() {
		b.ReportMetric((used-before[role])*1e6/float64(len(all)), role+"-us/delta")
	}
	b.ReportMetric(percentile(all, 50), "p50-ms")
	b.ReportMetric(percentile(all, 99), "p99-ms")
	b.ReportMetric(r.residentMiB(), "MiB")
}

func BenchmarkDurableBurst(b *testing.B) {
	const events = 50_000
	r := start(b)
	s := r.warm()
	conn := open(r.Client, s)
	began := time.Now()
	s.Send(fmt.Sprint("messages ", events))
	conn.until(endsTurn)
	b.ReportMetric(events/time.Since(began).Seconds(), "events/s")
}

func BenchmarkIdleOnTailnet(b *testing.B) {
	const watched = 30 * time.Second
	r, phone := onTailnet(b)
	phone.Call("GET", "/api/v1/sessions", nil, nil)
	time.Sleep(10 * time.Second)
	before, _ := r.process().Times()
	time.Sleep(watched)
	after, _ := r.process().Times()
	b.ReportMetric(100*(after.User+after.System-before.User-before.System)/watched.Seconds(), "%core")
	b.ReportMetric(r.residentMiB(), "MiB")
	b.ReportMetric(r.metrics()["process_resident_memory_anon_bytes"]/(1<<20), "private-MiB")
}

// BenchmarkReplyOnTheWire counts all that a socket gets in a turn, with each frame's header.
func BenchmarkReplyOnTheWire(b *testing.B) {
	r := start(b)
	s := r.warm()
	client, received := r.Client, new(atomic.Int64)
	client.Sockets = &websocket.Dialer{EnableCompression: true}
	client.Sockets.NetDial = func(network, address string) (net.Conn, error) {
		conn, err := net.Dial(network, address)
		return countedConn{conn, received}, err
	}
	conn := open(client, s)
	before := received.Load()
	s.Send(paced)
	conn.until(endsTurn)
	b.ReportMetric(float64(received.Load()-before)/1000, "KB")
}

type countedConn struct {
	net.Conn
	received *atomic.Int64
}

func (c countedConn) Read(into []byte) (int, error) {
	n, err := c.Conn.Read(into)
	c.received.Add(int64(n))
	return n, err
}

func BenchmarkCreateFifty(b *testing.B) {
	r := start(b)
	r.warm()
	var all sync.WaitGroup
	began := time.Now()
	for range 50 {
		all.Go(func() {
			s, conn := r.NewSession(object{"prompt": "say ready"}), dial(r.Client)
			conn.send(object{"type": "open", "session": s.ID})
			conn.until(endsTurn)
		})
	}
	all.Wait()
	b.ReportMetric(time.Since(began).Seconds(), "s")
}

// BenchmarkFiftyBareAgents is the floor of BenchmarkCreateFifty.
func BenchmarkFiftyBareAgents(b *testing.B) {
	agent := fake.New(b)
	var all sync.WaitGroup
	began := time.Now()
	for range 50 {
		all.Go(func() { barePipe(b, agent, "deltas 1", 1)() })
	}
	all.Wait()
	b.ReportMetric(time.Since(began).Seconds(), "s")
}
