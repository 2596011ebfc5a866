package files_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"perch/node/nodetest/perchtest"
)

func since(began time.Time) float64 { return time.Since(began).Seconds() * 1000 }

func BenchmarkFinder(b *testing.B) {
	for _, count := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			s := browse(b, start(b), manyFiles(b, count))
			began := time.Now()
			perchtest.Await(b, "the list", func() bool { return len(s.find("handler").Paths) > 0 })
			b.ReportMetric(since(began), "first-ms")
			slowest := 0.0
			for query, want := range map[string]int{
				"e": 50, "handler": 50, "srvhnd99": 50, "module 42 test": 50,
				"request_handler_99999_test.go": 1, "zzz": 0,
			} {
				began = time.Now()
				found := s.find(query)
				slowest = max(slowest, since(began))
				if len(found.Paths) < want || found.Partial {
					b.Errorf("%q: %+v", query, found)
				}
			}
			b.ReportMetric(slowest, "slowest-ms")
		})
	}
}

// manyFiles is a repository whose files are hard links, a hundred to a folder, so that no disk runs out of inodes.
func manyFiles(b *testing.B, count int) string {
	top := b.TempDir()
	check(b, exec.Command("git", "init", "-q", top).Run())
	var dir, first string
	for i := range count {
		if i%100 == 0 {
			dir = filepath.Join(top, fmt.Sprintf("services/module%d/internal/part%d", i/5000, i/100))
			check(b, os.MkdirAll(dir, 0o700))
		}
		path := filepath.Join(dir, fmt.Sprintf("request_handler_%d_test.go", i))
		if i%100 == 0 {
			first = path
			check(b, os.WriteFile(path, nil, 0o600))
		} else {
			check(b, os.Link(first, path))
		}
	}
	return top
}

func BenchmarkHugeLog(b *testing.B) {
	for _, megabytes := range []int{100, 1000} {
		b.Run(fmt.Sprint(megabytes), func(b *testing.B) {
			server := start(b)
			s := browse(b, server, b.TempDir())
			log, err := os.Create(filepath.Join(s.Dir, "log"))
			check(b, err)
			defer log.Close()
			megabyte := strings.Repeat(strings.Repeat("x", 99)+"\n", 10_000)
			for range megabytes {
				_, err = log.WriteString(megabyte)
				check(b, err)
			}
			_, err = log.WriteString("the end\n")
			check(b, err)

			before, began := residentMiB(b, server), time.Now()
			if !strings.HasSuffix(s.view("log", "").Text, "the end\n") {
				b.Error("it did not open at its end")
			}
			b.ReportMetric(since(began), "open-ms")
			opened := residentMiB(b, server)
			cat := server.Command(b.Context(), "cat", s.ID, "log")
			cat.Stdout = io.Discard
			check(b, cat.Run())
			b.ReportMetric(max(opened, residentMiB(b, server))-before, "more-MiB")
		})
	}
}

func residentMiB(b *testing.B, server *perchtest.Server) float64 {
	memory, err := (&process.Process{Pid: int32(server.PID())}).MemoryInfo()
	check(b, err)
	return float64(memory.RSS) / (1 << 20)
}
