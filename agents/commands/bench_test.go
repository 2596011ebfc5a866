package commands_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// BenchmarkCommandOutput reads along as an open card does.
func BenchmarkCommandOutput(b *testing.B) {
	for _, gigabytes := range []int64{1, 10} {
		b.Run(fmt.Sprint(gigabytes, "GB"), func(b *testing.B) {
			r := start(b)
			server := must(process.NewProcess(int32(r.server.PID())))
			memory := func() float64 { return float64(must(server.MemoryInfo()).RSS) / (1 << 20) }
			r.run("seq 100000").end()
			before, peak, began, size := memory(), 0.0, time.Now(), gigabytes*1e9
			c := r.run(fmt.Sprintf(
				"echo first; yes 'a line of a build that has a great deal to say' | head -c %d; echo last", size))
			for c.read("end=true&limit=32768").Command.Result == nil {
				peak = max(peak, memory())
				time.Sleep(100 * time.Millisecond)
			}
			b.ReportMetric(float64(size)/1e6/time.Since(began).Seconds(), "MB/s")
			b.ReportMetric(max(peak, memory())-before, "grown-MiB")
			head := c.read("limit=6")
			equal(b, "the beginning", string(head.Data), "first\n")
			equal(b, "the size", head.Size, size+11)
			equal(b, "the end", strings.HasSuffix(c.end(), "last\n"), true)
		})
	}
}
