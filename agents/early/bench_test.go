package early_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/fake"
	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
)

const typing = 3 * time.Second

var reply = agenttest.Prompt("Go.", agenttest.Step{Text: "One two ", PaceMS: 1, Repeat: 20})

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// firstToken is the milliseconds from the start of send until a socket has some of the reply. It awaits the turn's end.
func firstToken(server *perchtest.Server, send func() perchtest.Session) (float64, perchtest.Session) {
	conn, _ := server.Dial("/api/v1/socket")
	defer conn.Close()
	began := time.Now()
	s := send()
	_ = conn.WriteJSON(object{"type": "open", "session": s.ID})
	for {
		var frame struct {
			Type   string
			Events []agents.Event
		}
		if err := conn.ReadJSON(&frame); err != nil {
			server.T.Fatal(err)
		}
		if frame.Type == "delta" || slices.ContainsFunc(frame.Events,
			func(e agents.Event) bool { return e.Kind == "message" && e.At.After(began) }) {
			took := time.Since(began).Seconds() * 1000
			s.AwaitRest()
			return took, s
		}
	}
}

// create is a new session's first prompt, and prompt a later one. Neither makes a further request.
func create(server *perchtest.Server, request object, text string) func() perchtest.Session {
	return func() perchtest.Session {
		var made agents.Reply
		with := maps.Clone(request)
		with["prompt"] = text
		server.Call("POST", "/api/v1/sessions", with, &made)
		return perchtest.Session{Client: server.Client, ID: made.Session.ID,
			Path: "/api/v1/sessions/" + made.Session.ID}
	}
}

func prompt(s perchtest.Session, text string) func() perchtest.Session {
	return func() perchtest.Session {
		s.Send(text)
		return s
	}
}

// BenchmarkFirstToken has a real agent and a model that answers at once.
func BenchmarkFirstToken(b *testing.B) {
	for _, agent := range slices.Sorted(maps.Keys(realAgents)) {
		b.Run(agent, func(b *testing.B) {
			server := perchtest.Start(b, perchtest.Options{Env: realAgents[agent](agenttest.Start(b), b)})
			times := map[string][]float64{}
			measure := func(name string, send func() perchtest.Session) perchtest.Session {
				took, s := firstToken(server, send)
				times[name] = append(times[name], took)
				return s
			}
			request := object{"agent": agent, "dir": b.TempDir()}
			for range 3 {
				park(measure("cold", create(server, request, reply)))
				server.Call("POST", "/api/v1/sessions/expect", request, nil)
				time.Sleep(typing)
				s := measure("new", create(server, request, reply))
				time.Sleep(typing)
				park(measure("up", prompt(s, reply)))
				s.Call("POST", s.Path+"/expect", nil, nil)
				time.Sleep(typing)
				park(measure("parked", prompt(s, reply)))
			}
			for name, all := range times {
				b.ReportMetric(median(all), name+"-ms")
			}
			b.ReportMetric(median(times["new"])-median(times["up"]), "new-added-ms")
			b.ReportMetric(median(times["parked"])-median(times["up"]), "parked-added-ms")
		})
	}
}

// BenchmarkLargeRepository has an agent that answers at once, so all of the time is perch's.
func BenchmarkLargeRepository(b *testing.B) {
	for _, files := range []int{11_500, 115_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			repo := gittest.In(b, b.TempDir())
			for i := range files {
				dir := fmt.Sprintf("%s/part%d/package%d", repo.Dir, i/1000, i/20)
				if err := cmp.Or(os.MkdirAll(dir, 0o700),
					os.WriteFile(fmt.Sprintf("%s/file%d.go", dir, i),
						bytes.Repeat(fmt.Appendln(nil, "// Line of", i), 100), 0o600)); err != nil {
					b.Fatal(err)
				}
			}
			repo.Sh("git init -q; git add -A; git -c user.name=a -c user.email=a commit -qm First")
			server := perchtest.Start(b, perchtest.Options{Env: fake.New(b).Env()})
			var first, next []float64
			for range 4 {
				request := object{"dir": repo.Dir}
				server.Call("POST", "/api/v1/sessions/expect", request, nil)
				time.Sleep(typing)
				took, s := firstToken(server, create(server, request, "say hello"))
				first = append(first, took)
				perchtest.Await(b, "the first snapshot", func() bool {
					saved, _ := filepath.Glob(server.Data + "/snapshots/folders/*/index")
					return len(saved) > 0
				})
				time.Sleep(typing)
				s.Call("POST", s.Path+"/expect", nil, nil)
				time.Sleep(typing)
				took, _ = firstToken(server, prompt(s, "say again"))
				next = append(next, took)
			}
			b.ReportMetric(first[0], "very-first-ms")
			b.ReportMetric(median(first[1:]), "first-ms")
			b.ReportMetric(median(next), "next-ms")
		})
	}
}
