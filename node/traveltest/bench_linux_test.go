package traveltest

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/agents"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
)

// sized is a session with some turns, in a worktree of a repository with some files of 4 KiB that both machines have.
func (p pair) sized(name string, turns, files int) perchtest.Session {
	repo := p.laptop.repo(name, fmt.Sprintf("mkdir src; head -c %dk /dev/urandom | base64 | split -a 4 -b 4k - src/",
		3*files))
	p.studio.sh(p.studio.Home, "git clone -q "+repo)
	s := p.laptop.NewSession(object{"dir": repo, "mode": "yolo", "worktree": object{}})
	s.Send(fmt.Sprint("turns ", turns))
	s.Await("its turns", func(state agents.Session) bool {
		return state.TurnNumber() > int64(turns) &&
			!state.Running()
	})
	return s
}

func (m *machine) peakMiB() (peak float64) {
	status, _ := os.ReadFile(fmt.Sprint("/proc/", m.PID(), "/status"))
	_, after, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(after, &peak)
	return peak / 1024
}

func BenchmarkMove(b *testing.B) {
	p := newPair(b, nodetest.Machine{}, nil)
	var seconds []float64
	for i := range 3 {
		s := p.sized(fmt.Sprint("app", i), 100, 1000)
		s.Run("run for n in 1 2 3 4 5 6 7 8 9\ndo seq 2000 > new$n\ndone")
		began := time.Now()
		p.laptop.move(s, p.studio)
		seconds = append(seconds, time.Since(began).Seconds())
	}
	b.ReportMetric(median(seconds), "usual-s")

	// A quarter of each is uploads, which go through the database one at a time.
	for _, size := range []struct {
		name    string
		uploads int
	}{{"250MB", 4}, {"1GB", 16}} {
		s := p.laptop.NewSession(nil)
		s.Run("say large")
		p.laptop.sh(s.Dir, fmt.Sprintf("head -c %dM /dev/urandom > large", 48*size.uploads))
		for range size.uploads {
			s.Call("POST", s.Path+"/uploads", []byte(p.laptop.sh(s.Dir, "head -c 12M /dev/urandom | base64")), nil)
		}
		for _, m := range []*machine{p.laptop, p.studio} {
			m.Restart(syscall.SIGTERM)
		}
		p.meet()
		before, began := [2]float64{p.laptop.peakMiB(), p.studio.peakMiB()}, time.Now()
		p.laptop.move(s, p.studio)
		b.ReportMetric(time.Since(began).Seconds(), size.name+"-s")
		b.ReportMetric(max(p.laptop.peakMiB()-before[0], p.studio.peakMiB()-before[1]), size.name+"-added-MiB")
	}
}

func BenchmarkStandby(b *testing.B) {
	p := newPair(b, nodetest.Machine{}, nil)
	p.laptop.run("standby", "studio")
	for _, scale := range []int{1, 10} {
		s := p.sized(fmt.Sprint("app", scale), 100*scale, 1000*scale)
		p.laptop.awaitCopy(s)
		var delays, bytes []float64
		for turn := range 7 {
			before := p.laptop.standby().Sent
			state := s.Run(fmt.Sprint("run head -c 10k /dev/urandom > new", turn, "; say Done."))
			p.laptop.awaitCopy(s)
			delays, bytes = append(delays, time.Since(state.Active).Seconds()),
				append(bytes, float64(p.laptop.standby().Sent-before))
		}
		b.ReportMetric(median(delays), fmt.Sprint("x", scale, "-current-s"))
		b.ReportMetric(median(bytes)/1000, fmt.Sprint("x", scale, "-turn-KB"))
	}
}
