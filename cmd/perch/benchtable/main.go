// Command benchtable reads Go benchmark lines and prints each figure's median beside its target.
package main

import (
	"bufio"
	_ "embed"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// targets has a line for each figure: benchmark and unit | what it measures | target, such as <= 10.
//
//go:embed targets.txt
var targets string

// What a benchmark logs may come between its name and its figures, and push those onto a later line.
var (
	nameLine    = regexp.MustCompile(`^Benchmark(\S+?)(?:-\d+)?\s`)
	figuresLine = regexp.MustCompile(`^(?:Benchmark\S+)?\s+\d+\s+(.*)`)
)

func main() {
	if !printTable(os.Stdout, targets, read(io.TeeReader(os.Stdin, os.Stderr))) {
		fmt.Fprintln(os.Stderr, "Some benchmarks gave no result; their output is above.")
		os.Exit(1)
	}
}

func read(r io.Reader) map[string][]float64 {
	samples, name := map[string][]float64{}, ""
	for lines := bufio.NewScanner(r); lines.Scan(); {
		if match := nameLine.FindStringSubmatch(lines.Text()); match != nil {
			name = match[1]
		}
		match := figuresLine.FindStringSubmatch(lines.Text())
		if match == nil {
			continue
		}
		for pair := range slices.Chunk(strings.Fields(match[1]), 2) {
			if value, err := strconv.ParseFloat(pair[0], 64); err == nil {
				key := name + " " + pair[len(pair)-1]
				samples[key] = append(samples[key], value)
			}
		}
	}
	return samples
}

// printTable reports whether every figure was measured. A missed target is a result, not a failure.
func printTable(w io.Writer, targets string, samples map[string][]float64) (complete bool) {
	complete = true
	fmt.Fprintln(w, "| Measure | Median | Target | |\n|---|--:|--:|---|")
	for line := range strings.Lines(targets) {
		cells := strings.Split(line, "|")
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		values, shown, verdict := samples[cells[0]], "", "NOT RUN"
		slices.Sort(values)
		if len(values) > 0 {
			median := values[len(values)/2]
			shown, verdict = rounded(median), judge(median, cells[2])
		} else {
			complete = false
		}
		fmt.Fprintf(w, "| %s | %s | %s | %s |\n", cells[1], shown, cells[2], verdict)
	}
	return complete
}

func judge(value float64, target string) string {
	var relation string
	var limit float64
	if _, err := fmt.Sscan(target, &relation, &limit); err != nil {
		return ""
	}
	if relation == "<=" && value <= limit || relation == ">=" && value >= limit {
		return "met"
	}
	return "MISSED"
}

func rounded(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}
