//go:build linux

package contain_test

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"perch/agents/agenttest/fake"
	"perch/agents/hosts"
	"perch/node/nodetest/perchtest"
)

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// BenchmarkContained compares each figure with the same in Yolo, taking turns.
func BenchmarkContained(b *testing.B) {
	server := perchtest.Start(b, perchtest.Options{Env: append(fake.New(b).Env(), "CURL_CA_BUNDLE="+internet())})
	dir := b.TempDir()
	must(exec.Command("sh", "-ec", `cd "$0"; git init -q; git -c user.name=a -c user.email=a commit -qm a --allow-empty`, dir).Output())
	launches, downloads := map[string][]float64{}, map[string][]float64{}
	for round := range 15 {
		for _, mode := range []string{"yolo", "contained"} {
			s := server.NewSession(object{"dir": dir, "mode": mode, "worktree": object{}})
			s.Run("say ready")
			var queued time.Time
			for _, e := range s.Events() {
				switch e.Kind {
				case "prompt_queued":
					queued = e.At
				case "turn_started":
					launches[mode] = append(launches[mode], e.At.Sub(queued).Seconds()*1000)
				}
			}
			if round < 5 {
				s.Run("run curl -sS -o /dev/null -w '%{time_total}' https://" +
					hosts.Registries[0] + "/large > seconds")
				seconds := must(os.ReadFile(s.State().Spec.Dir + "/seconds"))
				downloads[mode] = append(downloads[mode],
					must(strconv.ParseFloat(strings.TrimSpace(string(seconds)), 64)))
			}
			s.Call("DELETE", s.Path, nil, nil)
		}
	}
	b.ReportMetric(median(launches["contained"])-median(launches["yolo"]), "launch-added-ms")
	b.ReportMetric(100*(median(downloads["contained"])/median(downloads["yolo"])-1), "download-added-%")
	b.ReportMetric(largeSize/1e6/median(downloads["contained"]), "MB/s")
}
