package holder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestLinesComeWithoutTheirEndsAndATornOneComesLast(t *testing.T) {
	c := start(t, `printf 'one\r\n\ntwo\ntorn'; echo warning >&2`)
	for _, want := range []Line{{[]byte("one"), 5, 0}, {nil, 6, 0}, {[]byte("two"), 10, 0}, {[]byte("torn"), 14, 0}} {
		line := c.expect(string(want.Data))
		equal(t, "end", line.End, want.End)
		_ = append(line.Data, "the caller owns it"...)
	}
	equal(t, "exit", c.exit(), Exit{Cause: Exited, Stderr: "warning\n"})
	c.pull()
	equal(t, "the exit repeats", c.last.Exit != nil, true)

	c = attach(t, c.dir, 14)
	c.exit()
	equal(t, "lines after the torn one", len(c.pending), 0)
}

func TestStderrFloodIsCountedAndOnlyItsTailKept(t *testing.T) {
	c := start(t, `"$SELF" lines 5120x1023 >&2; read _; echo last words >&2`)
	for batches := 1; c.last.Stderr < 5<<20; batches++ {
		c.pull()
		if batches > 5 {
			t.Fatal("stderr caused more than one batch for each MiB")
		}
	}
	c.Write(1, []byte("\n"))
	tail := c.exit().Stderr
	equal(t, "length of the tail", len(tail), tailSize)
	equal(t, "ends with the last words", strings.HasSuffix(tail, "xx\nlast words\n"), true)
	equal(t, "count", c.last.Stderr, 5<<20+11)
}

func TestNewerAttachDisplacesOlder(t *testing.T) {
	older := start(t, "exec cat")
	newer := attach(t, older.dir, 0)
	_, err := older.Next()
	equal(t, "displaced", errors.Is(err, ErrDisplaced), true)
	older.Write(1, []byte("older\n"))
	older.Close()
	newer.Write(1, []byte("newer\n"))
	newer.expect("newer")
}

func TestCloseUnblocksNext(t *testing.T) {
	c := start(t, "exec cat")
	failed := make(chan error)
	go func() {
		_, err := c.Next()
		failed <- err
	}()
	check(t, c.Close())
	equal(t, "closed", errors.Is(<-failed, fs.ErrClosed), true)
}

func TestAgentThatReadsNothingBlocksNeitherWriteNorStop(t *testing.T) {
	c := start(t, "exec sleep 100")
	for n := range uint64(8) {
		c.Write(n+1, make([]byte, 1<<20))
	}
	for c.last.Written < 8 {
		c.pull()
	}
	c.Stop()
	equal(t, "cause", c.exit().Cause, Stopped)
}

func TestWriteCutShortNeverReachesTheAgent(t *testing.T) {
	c := start(t, "exec cat")
	var frames bytes.Buffer
	check(t, request{kind: '?', data: []byte("from a newer server\n")}.send(&frames))
	check(t, request{kind: kindWrite, number: 1, data: []byte("whole\n")}.send(&frames))
	check(t, request{kind: kindWrite, number: 2, data: []byte("cut\nshort\n")}.send(&frames))
	socket, err := dial(c.dir)
	check(t, err)
	_, err = socket.Write(frames.Bytes()[:frames.Len()-1])
	check(t, errors.Join(err, socket.Close()))
	eventually(t, "the whole write is accepted", func() bool { return loadState(c.dir).written == 1 })

	c = attach(t, c.dir, 0)
	c.Write(2, []byte("resent\n"))
	c.expect("whole")
	c.expect("resent")
}

// The agent echoes, so seeing each line once and in order shows the same of each write.
func TestRandomCutsLoseAndRepeatNothing(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			texts := make([]string, 300)
			for i := range texts {
				texts[i] = fmt.Sprint(i, strings.Repeat("x", random.IntN(1<<random.IntN(20))))
			}
			c := start(t, "exec cat")
			var committed int64
			for seen, sent := 0, 0; seen < len(texts); {
				switch random.IntN(6) {
				case 0:
					if random.IntN(2) == 0 {
						c.Close()
					}
					c, sent = attach(t, c.dir, committed), max(0, seen-random.IntN(5))
				case 1:
					c.Release(committed)
				case 2, 3:
					for end := min(len(texts), sent+random.IntN(8)); sent < end; sent++ {
						c.Write(uint64(sent+1), []byte(texts[sent]+"\n"))
					}
				default:
					if seen < sent {
						line := c.line()
						if string(line.Data) != texts[seen] {
							t.Fatalf("line %d is %.20q of %d bytes", seen, line.Data, len(line.Data))
						}
						committed, seen = line.End, seen+1
						equal(t, "the line's write is reported", c.last.Written >= uint64(seen), true)
					}
				}
			}
			c.Stop()
			c.exit()
			equal(t, "further lines", len(c.pending), 0)
		})
	}
}
