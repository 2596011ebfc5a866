package main

import (
	"strings"
	"testing"
)

func TestTableShowsMediansAndMisses(t *testing.T) {
	var out strings.Builder
	samples := read(strings.NewReader(
		"goos: linux\nBenchmarkA-2 \t 1\t 9 ms 500 n/s\nBenchmarkA-2 1 1 ms\nBenchmarkA \ta log line\n   1 2 ms\n"))
	complete := printTable(&out, "A ms | Time | <= 2\nA n/s | Rate | >= 600\nB ms | Absent |\n", samples)
	if want := "| Time | 2 | <= 2 | met |\n| Rate | 500 | >= 600 | MISSED |\n| Absent |  |  | NOT RUN |\n"; complete ||
		!strings.HasSuffix(out.String(), want) {
		t.Errorf("complete: %v\n%s", complete, &out)
	}
}
