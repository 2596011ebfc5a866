package holder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
)

// Conn is a server's attachment to a run. Its methods may be called from any goroutine.
type Conn struct {
	dir      string
	run      run
	open     context.Context
	cancel   context.CancelFunc
	workers  sync.WaitGroup
	requests *queue
	// changed rings when news does.
	changed bell

	mu       sync.Mutex
	news     news
	stopping bool
	released int64

	// reading is held by Next.
	reading  sync.Mutex
	reader   reader
	reported status
}

// news is the latest that is known of a run.
type news struct {
	status
	exit *Exit
	err  error
}

// Attach reads a run from a spool offset: 0, or an earlier Line.End that has not been released. It displaces any
// older attachment. If the holder is dead, the Conn ends its orphans, then delivers what the spool still has and the
// Exit. The error for a missing run matches fs.ErrNotExist.
func Attach(dir string, from int64) (*Conn, error) {
	if from < 0 {
		return nil, fmt.Errorf("attach to agent: offset %d is negative", from)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	r, err := loadRun(dir)
	if err == nil {
		err = r.checkVersion()
	}
	if err != nil {
		return nil, fmt.Errorf("attach to agent: %w", err)
	}
	c := &Conn{dir: dir, run: r, requests: newQueue(), changed: newBell()}
	c.reader = reader{dir: dir, offset: from, lineStart: from}
	c.open, c.cancel = context.WithCancel(context.Background())
	// Dialling here makes the order of calls the order of displacement.
	socket, _ := c.connect()
	c.workers.Go(func() { c.follow(socket) })
	return c, nil
}

// Next waits for news and returns it. A batch holds about 256 KiB of lines at most, unless one line is larger, and
// the caller owns them. After the Exit, each call returns the Exit again. Next fails with fs.ErrClosed after Close,
// with [ErrDisplaced] after a newer Attach, and when the spool cannot be read.
func (c *Conn) Next() (Batch, error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	for c.open.Err() == nil {
		c.mu.Lock()
		latest := c.news
		c.mu.Unlock()
		if latest.err != nil {
			return Batch{}, latest.err
		}
		lines, err := c.reader.read(latest.spooled)
		if err != nil {
			return Batch{}, fmt.Errorf("read the agent's output: %w", err)
		}
		// A living agent may wait for an answer to what is missing, or its turn may have ended there.
		if c.reader.gap && latest.exit == nil {
			return Batch{}, errors.New("part of it is missing from the disk")
		}
		batch := Batch{Lines: lines, Stderr: latest.stderr, Written: latest.written}
		if len(lines) == 0 && latest.exit != nil {
			batch.Lines = c.reader.torn()
			if batch.Lines == nil {
				batch.Exit = latest.exit
			}
		}
		if len(batch.Lines) > 0 || batch.Exit != nil || latest.written != c.reported.written ||
			latest.stderr/stderrStep != c.reported.stderr/stderrStep {
			c.reported = latest.status
			return batch, nil
		}
		select {
		case <-c.changed:
		case <-c.open.Done():
		}
	}
	return Batch{}, fs.ErrClosed
}

// Write queues a copy of data for the agent's stdin and never blocks. Numbers start at 1 and rise. The holder ignores
// a number up to the last that it accepted, and passes on only whole writes.
func (c *Conn) Write(n uint64, data []byte) {
	c.requests.push(request{kind: kindWrite, number: n, data: bytes.Clone(data)})
}

// Release lets the holder delete the spool before offset. It never blocks.
func (c *Conn) Release(offset int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if offset > c.released {
		c.released = offset
		c.requests.push(request{kind: kindRelease, number: uint64(offset)})
	}
}

// Stop ends the run: SIGTERM for the agent, three seconds later SIGKILL, then all that it started. It never blocks,
// and does not wait for queued writes. Once it has returned, the holder completes the stop without the server. If the
// holder does not respond, the Conn does the work for as long as it is open.
func (c *Conn) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopping || !c.run.Holder.ask(stopSignal) {
		return
	}
	c.stopping = true
	if c.open.Err() == nil {
		c.workers.Go(func() { c.run.enforceStop(c.open) })
	}
}

// Close detaches and unblocks Next. The agent runs on, and writes that are still queued are dropped.
func (c *Conn) Close() error {
	c.mu.Lock()
	c.cancel()
	c.mu.Unlock()
	c.workers.Wait()
	c.reading.Lock()
	defer c.reading.Unlock()
	c.reader.close()
	return nil
}

// Ended reports whether the run is over, even though Next may have lines left to give.
func (c *Conn) Ended() bool { return c.run.Holder.gone() }
