package holder

import (
	"bufio"
	"net"
	"sync"
	"time"
)

// farewellWait is how long a displaced server has to take the news.
const farewellWait = time.Second

// accept serves one server at a time. The older one's last request is applied before the newer one hears a status.
func (k *keeper) accept() {
	displace := func() {}
	for {
		conn, err := k.listener.Accept()
		if err != nil {
			time.Sleep(100 * time.Millisecond) // The system is out of descriptors or memory.
			continue
		}
		displace()
		k.unattended.Stop()
		displace = k.serve(conn)
	}
}

// serve serves conn in the background. displace ends that and waits for it.
func (k *keeper) serve(conn net.Conn) (displace func()) {
	displaced, hungUp := make(chan struct{}), make(chan struct{})
	var serving sync.WaitGroup
	serving.Go(func() {
		k.applyRequests(conn)
		select {
		case <-displaced:
		default:
			k.unattended.Reset(k.holdFor)
			close(hungUp)
		}
	})
	serving.Go(func() { k.report(conn, displaced, hungUp) })
	return func() {
		close(displaced)
		_ = conn.SetReadDeadline(time.Now())
		_ = conn.SetWriteDeadline(time.Now().Add(farewellWait))
		serving.Wait()
		conn.Close()
	}
}

func (k *keeper) applyRequests(conn net.Conn) {
	requests := bufio.NewReader(conn)
	for {
		req, err := readRequest(requests)
		if err != nil {
			return
		}
		switch req.kind {
		case kindHello:
			server, _ := inspect(int(req.number))
			k.mu.Lock()
			k.server = server.process
			k.mu.Unlock()
		case kindWrite:
			k.acceptWrite(req)
		case kindRelease:
			k.spool.release(int64(req.number))
		}
	}
}

// acceptWrite records a new write's number before the agent can see any of it.
func (k *keeper) acceptWrite(req request) {
	fresh := false
	k.update(func(s *state) {
		fresh = req.number > s.written
		s.written = max(s.written, req.number)
	})
	if fresh {
		k.input.push(req)
		k.changed.ring()
	}
}

// report sends the status at once and after each change.
func (k *keeper) report(conn net.Conn, displaced, hungUp <-chan struct{}) {
	var frame [statusSize]byte
	for last := false; ; {
		k.mu.Lock()
		status{spooled: k.spooled, stderr: k.state.stderr, written: k.state.written, displaced: last}.encode(&frame)
		k.mu.Unlock()
		if _, err := writeQuickly(conn.(*net.UnixConn), frame[:]); err != nil || last {
			return
		}
		select {
		case <-k.changed:
		case <-displaced:
			last = true
		case <-hungUp:
			return
		}
	}
}
