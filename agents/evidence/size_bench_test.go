package evidence_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"perch/agents/evidence"
	"perch/node/nodetest/perchtest"
)

// BenchmarkCheck asks how a check stands after one edit, in a repository of many files.
func BenchmarkCheck(b *testing.B) {
	for _, files := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			dir := b.TempDir()
			write := func(name string) {
				path := filepath.Join(dir, name)
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700),
					os.WriteFile(path, []byte(name), 0o600)); err != nil {
					b.Fatal(err)
				}
			}
			for i := range files {
				write(fmt.Sprintf("d%d/f%d.go", i/100, i))
			}
			if out, err := exec.Command("git", "init", "-q", dir).CombinedOutput(); err != nil {
				b.Fatal(string(out), err)
			}
			server := perchtest.Start(b, perchtest.Options{})
			s := server.NewSession(object{"dir": dir})
			if out, err := server.Run("check", s.ID, "--set", "true", "--run"); err != nil {
				b.Fatal(out, err)
			}
			write("new.go")
			var status evidence.CheckStatus
			start := time.Now()
			s.Call("GET", s.Path+"/check", nil, &status)
			b.ReportMetric(time.Since(start).Seconds()*1000, "stale-ms")
			if status.Changed != 1 {
				b.Fatalf("%+v", status)
			}
		})
	}
}
