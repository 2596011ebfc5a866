package changes_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkDiff has every fourth line of each file changed, so an edit is two lines of diff.
func BenchmarkDiff(b *testing.B) {
	for _, size := range []struct {
		name         string
		files, edits int
	}{
		{"15-files", 15, 5}, {"150-files", 150, 5}, {"1500-files", 1500, 5}, {"15000-files", 15_000, 5},
		{"50000-lines", 50, 500}, {"500000-lines", 500, 500},
	} {
		b.Run(size.name, func(b *testing.B) {
			dir := b.TempDir()
			write := func(word string) {
				for file := range size.files {
					var text strings.Builder
					for line := range 4 * size.edits {
						fmt.Fprintf(&text, "var value%d = compute(%d, %q)\n", line, file,
							[]string{word, "steady", "steady", "steady"}[line%4])
					}
					err := os.WriteFile(filepath.Join(dir, fmt.Sprint(file, ".go")), []byte(text.String()), 0o600)
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			write("before")
			commit := exec.Command("sh", "-ec",
				"git init -q; git add .; git -c user.name=T -c user.email=t@example.com commit -qm First")
			commit.Dir = dir
			if out, err := commit.CombinedOutput(); err != nil {
				b.Fatal(err, string(out))
			}
			write("after")
			r := start(b, dir)
			for b.Loop() {
				if files := r.diff("uncommitted").Files; len(files) != size.files || files[0].Added != size.edits {
					b.Fatalf("%d files", len(files))
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms")
		})
	}
}
