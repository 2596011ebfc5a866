package holder

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
)

// follow publishes the holder's statuses and then the end of the run. socket is nil if the first dial failed. Only
// the holder's death, never a broken socket, counts as the end.
func (c *Conn) follow(socket net.Conn) {
	if socket == nil {
		await(c.open, func() bool {
			if c.run.Holder.gone() {
				return true
			}
			socket, _ = c.connect()
			return socket != nil
		})
	}
	if socket != nil && c.converse(socket) {
		c.publish(news{err: ErrDisplaced})
		return
	}
	if await(c.open, c.run.Holder.gone) {
		c.publish(c.conclude())
	}
}

func (c *Conn) connect() (net.Conn, error) {
	socket, err := dial(c.dir)
	if err == nil {
		// A socket that is already broken fails its first read too.
		_ = request{kind: kindHello, number: uint64(os.Getpid())}.send(socket)
	}
	return socket, err
}

// converse returns when the socket ends or the Conn is closed.
func (c *Conn) converse(socket net.Conn) (displaced bool) {
	ctx, hangUp := context.WithCancel(c.open)
	defer hangUp()
	c.workers.Go(func() { c.sendRequests(ctx, socket) })
	c.workers.Go(func() {
		<-ctx.Done()
		socket.Close()
	})
	statuses := bufio.NewReader(socket)
	var frame [statusSize]byte
	for {
		if _, err := io.ReadFull(statuses, frame[:]); err != nil {
			return false
		}
		latest := decodeStatus(&frame)
		if latest.displaced {
			return true
		}
		c.publish(news{status: latest})
	}
}

func (c *Conn) sendRequests(ctx context.Context, socket net.Conn) {
	for {
		select {
		case <-c.requests.ready:
		case <-ctx.Done():
			return
		}
		for _, req := range c.requests.take() {
			if req.send(socket) != nil {
				return
			}
		}
	}
}

// conclude ends what a dead holder has left and reads the rest from its files.
func (c *Conn) conclude() news {
	// The record names the agent only from its start on, which may be after Attach read it.
	r, err := loadRun(c.dir)
	if err != nil || r.Marker != c.run.Marker {
		r = c.run
	}
	r.endOrphans(c.open)
	end, err := spoolEnd(c.dir)
	last := loadState(c.dir)

	c.mu.Lock()
	defer c.mu.Unlock()
	fallback := Lost
	if c.stopping {
		fallback = Stopped
	}
	final := status{spooled: end, stderr: max(last.stderr, c.news.stderr), written: max(last.written, c.news.written)}
	return news{status: final, exit: last.exit(fallback), err: err}
}

func (c *Conn) publish(latest news) {
	c.mu.Lock()
	c.news = latest
	c.mu.Unlock()
	c.changed.ring()
}
