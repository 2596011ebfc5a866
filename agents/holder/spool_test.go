package holder

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestLongestLineArrivesAndLongerOnesAreSkipped(t *testing.T) {
	t.Parallel()
	const huge = maxSpool + 1<<20
	zeros := func(n int) string { return fmt.Sprintf("head -c %d /dev/zero; ", n) }
	c := start(t, zeros(maxLine)+`printf '\r\n'; `+zeros(maxLine+1)+"echo; read _; "+
		zeros(huge)+"echo; echo after; "+zeros(maxLine+1<<20))
	equal(t, "length", len(c.line().Data), maxLine)
	line := c.line()
	equal(t, "skipped", line.Skipped, maxLine+1)
	equal(t, "has data", line.Data != nil, false)
	c.Release(line.End)
	c.Write(1, []byte("\n"))
	equal(t, "skipped", c.line().Skipped, huge)
	equal(t, "end", c.expect("after").End, line.End+huge+7)
	equal(t, "skipped at the exit", c.line().Skipped, maxLine+1<<20)
	c.exit()
}

func TestFullSpoolBlocksTheAgentUntilReleaseOrStop(t *testing.T) {
	t.Parallel()
	const length = 1 << 10
	c := start(t, fmt.Sprintf(`exec "$SELF" lines %dx%d`, 2*maxSpool/length, length-1))
	var end int64
	readTo := func(offset int64) {
		for end < offset {
			line := c.line()
			end += length
			if line.End != end || len(line.Data) != length-1 {
				t.Fatalf("the line that ends at %d has %d bytes and End %d", end, len(line.Data), line.End)
			}
			if len(c.last.Lines) > batchSize/length+1 {
				t.Fatalf("a batch has %d lines", len(c.last.Lines))
			}
		}
	}
	readTo(maxSpool)
	c.Release(16 << 20)
	readTo(maxSpool + 14<<20)
	equal(t, "the agent is alive", c.run.Agent.alive(), true)
	c.Stop()
	equal(t, "cause", c.exit().Cause, Stopped)
	if size := spoolSize(t, c.dir); size > maxSpool+maxLeftover {
		t.Fatalf("the spool has %d bytes", size)
	}
}

func TestSpoolCutShortByARebootStillReads(t *testing.T) {
	const lines, length = 3 << 10, 1 << 10
	truncate := func(t *testing.T, dir string, index int, size int64) {
		segments, err := listSegments(dir)
		check(t, err)
		check(t, os.Truncate(segmentPath(dir, segments[index].start), size))
	}
	for name, tc := range map[string]struct {
		damage  func(t *testing.T, dir string)
		from    int64
		skipped int
		cause   Cause
	}{
		"first segment cut":    {func(t *testing.T, dir string) { truncate(t, dir, 0, 1500) }, 0, 1, Exited},
		"middle segment empty": {func(t *testing.T, dir string) { truncate(t, dir, 1, 0) }, 0, 1, Exited},
		"offset past the end":  {func(t *testing.T, dir string) { truncate(t, dir, 2, 0) }, lines * length, 0, Exited},
		"records empty": {func(t *testing.T, dir string) {
			check(t, os.Truncate(filepath.Join(dir, runFile), 0))
			check(t, os.Truncate(filepath.Join(dir, stateFile), 0))
		}, 0, 0, Lost},
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, fmt.Sprintf(`exec "$SELF" lines %dx%d`, lines, length-1))
			c.exit()
			tc.damage(t, c.dir)
			c = attach(t, c.dir, tc.from)
			equal(t, "cause", c.exit().Cause, tc.cause)
			end, skipped := tc.from, 0
			for _, line := range c.pending {
				end = line.End
				if line.Skipped > 0 {
					skipped++
				} else if !bytes.Equal(line.Data, bytes.Repeat([]byte{'x'}, length-1)) {
					t.Fatalf("a damaged line of %d bytes was delivered", len(line.Data))
				}
			}
			equal(t, "end", end, lines*length)
			equal(t, "skipped lines", skipped, tc.skipped)
		})
	}
}
