package historytest

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"perch/agents/history"
	"perch/node/nodetest/perchtest"
)

// scaled divides a size by PERCH_BENCH_DIVISOR, for a trial run.
func scaled(n int) int {
	divisor, _ := strconv.Atoi(os.Getenv("PERCH_BENCH_DIVISOR"))
	return n / max(1, divisor)
}

func medianMS(do func()) float64 {
	var times []float64
	for range 21 {
		start := time.Now()
		do()
		times = append(times, time.Since(start).Seconds()*1000)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

func awaitIndex(s *perchtest.Server) (took time.Duration) {
	start := time.Now()
	var hits history.Hits
	for s.Call("GET", "/api/v1/search?refresh=true", nil, &hits); hits.Indexing; s.Call("GET",
		"/api/v1/search", nil, &hits) {
		time.Sleep(100 * time.Millisecond)
	}
	return time.Since(start)
}

func BenchmarkRecent(b *testing.B) {
	s, w, written := perchtest.Start(b, perchtest.Options{}), &writer{dir: "/srv/shop"}, 0
	for _, size := range []int{2000, 20000} {
		for ; written < scaled(size); written++ {
			w.turn(fmt.Sprint("Fix bug ", written), "Done.")
			w.flush(s, b, fmt.Sprint("c", written))
		}
		awaitIndex(s)
		b.ReportMetric(medianMS(func() {
			var list history.Recent
			s.Call("GET", "/api/v1/history", nil, &list)
			if len(list.Conversations) != min(50, written) {
				b.Fatalf("%d are listed", len(list.Conversations))
			}
		}), fmt.Sprintf("recent-%d-ms", size))
	}
}

// BenchmarkHugeTranscript opens and continues a transcript of 1 GB that ends in a line of 20 MB and a torn one, while
// the server is indexing it for the first time.
func BenchmarkHugeTranscript(b *testing.B) {
	s := perchtest.New(b, perchtest.Options{})
	w, output := &writer{dir: b.TempDir()}, strings.Repeat("a line of a build's output\n", 2000)
	for size := 0; size < scaled(1<<30); w.flush(s, b, "huge") {
		w.turn("Build it again", "Building.")
		w.command(output)
		size += w.Len()
	}
	w.turn("last", "Building.")
	w.command(strings.Repeat("x", 20<<20))
	w.WriteString(`{"type":"user","mess`)
	w.flush(s, b, "huge")
	s.Start()
	start := time.Now()
	said := prompts(b, page(s, "huge", "").Events)
	b.ReportMetric(time.Since(start).Seconds()*1000, "open-ms")
	start = time.Now()
	made(s, historyPath+"huge/continue", nil)
	b.ReportMetric(time.Since(start).Seconds()*1000, "continue-ms")
	equal(b, "the last prompt", said[len(said)-1], "last")
	b.ReportMetric(awaitIndex(s).Seconds(), "index-s")
	b.ReportMetric(peakMiB(b, s.PID()), "peak-MiB")
}

// peakMiB is the present size on a system that keeps no peak.
func peakMiB(b *testing.B, pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
		kib, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
		check(b, err)
		return kib / 1024
	}
	memory, err := (&process.Process{Pid: int32(pid)}).MemoryInfo()
	check(b, err)
	return float64(memory.RSS) / (1 << 20)
}

func BenchmarkSearch(b *testing.B) { measureSearch(b, 1_000_000) }

func BenchmarkSearchTenMillion(b *testing.B) { measureSearch(b, 10_000_000) }

// measureSearch draws messages of 20 words from 50,000 by Zipf's law, so the commonest is in nearly all of them.
func measureSearch(b *testing.B, messages int) {
	s, w := perchtest.Start(b, perchtest.Options{}), &writer{dir: "/srv/shop"}
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 1, 50000)
	sentence := func() string {
		var text []byte
		for range 20 {
			text = append(strconv.AppendUint(append(text, 'w'), zipf.Uint64(), 10), "x "...)
		}
		return string(text)
	}
	for file := range scaled(messages / 1000) {
		for range 500 {
			w.turn(sentence(), sentence())
		}
		w.flush(s, b, fmt.Sprint("c", file))
	}
	b.ReportMetric(awaitIndex(s).Seconds(), "index-s")
	slowest := 0.0
	for name, query := range map[string]string{
		"rare": "w5000x", "common": "w0x", "two-common": "w0x w1x", "mixed": "w0x w5000x",
		"phrase": `"w0x w1x"`, "prefix": "w123",
	} {
		ms := medianMS(func() {
			var found history.Hits
			s.Call("GET", "/api/v1/search?q="+url.QueryEscape(query), nil, &found)
			if len(found.Hits) == 0 {
				b.Fatalf("nothing has %s", query)
			}
		})
		b.ReportMetric(ms, name+"-ms")
		slowest = max(slowest, ms)
	}
	b.ReportMetric(slowest, "slowest-ms")
}
