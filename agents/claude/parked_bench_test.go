package claude_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

// BenchmarkParkedSessions measures, on Linux, the resident memory of a server with sessions of the real Claude Code:
// five while they run, those five parked, and fifty parked. It also gives the private memory of the largest holder.
func BenchmarkParkedSessions(b *testing.B) {
	model := agenttest.Start(b)
	server := perchtest.Start(b, perchtest.Options{Env: model.Claude(b)})
	for sessions := 5; sessions <= 50; sessions += 5 {
		var chats []chat
		for range 5 {
			c := chat{server.NewSession(object{"mode": "yolo"}), model}
			c.Run(agenttest.Prompt("Work.", step{Text: "A word or two. ", Repeat: 200, Call: call{Run: "touch done"}}))
			chats = append(chats, c)
		}
		if sessions == 5 {
			running, holder := memoryOf(b, server)
			b.ReportMetric(running, "running-5-MiB")
			b.ReportMetric(holder, "holder-private-MiB")
		}

		// Archiving parks an agent as the idle timeout does, in the server that did the work.
		for _, c := range chats {
			c.Change(object{"archived": true})
			c.awaitParked()
		}
		perchtest.Await(b, "the holders to exit", func() bool { _, holder := memoryOf(b, server); return holder == 0 })
		if sessions == 5 || sessions == 50 {
			parked, _ := memoryOf(b, server)
			b.ReportMetric(parked, fmt.Sprintf("parked-%d-MiB", sessions))
		}
	}
}

// memoryOf finds the server's processes by its HOME, since holders are not its children.
func memoryOf(b *testing.B, server *perchtest.Server) (residentMiB, holderPrivateMiB float64) {
	all, err := process.Processes()
	if err != nil {
		b.Fatal(err)
	}
	for _, p := range all {
		if environ, _ := p.Environ(); !slices.Contains(environ, "HOME="+server.Home) && !isHolderOf(p, server) {
			continue
		}
		resident, private := rollup(p.Pid)
		residentMiB += resident
		if isHolderOf(p, server) {
			holderPrivateMiB = max(holderPrivateMiB, private)
		}
	}
	if residentMiB == 0 {
		b.Fatal("no memory could be read from /proc")
	}
	return residentMiB, holderPrivateMiB
}

func isHolderOf(p *process.Process, server *perchtest.Server) bool {
	args, _ := p.CmdlineSlice()
	return len(args) > 1 && args[1] == "hold" && strings.Contains(strings.Join(args, " "), server.Data)
}

func rollup(pid int32) (residentMiB, privateMiB float64) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	for line := range strings.Lines(string(text)) {
		var name string
		var kB float64
		switch _, _ = fmt.Sscan(line, &name, &kB); name {
		case "Rss:":
			residentMiB = kB / 1024
		case "Private_Clean:", "Private_Dirty:":
			privateMiB += kB / 1024
		}
	}
	return residentMiB, privateMiB
}
