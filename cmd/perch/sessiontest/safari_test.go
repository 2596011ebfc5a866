package sessiontest

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"net"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/node/nodetest/perchtest"
)

const (
	safari = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
		"Version/17.0 Mobile/15E148 Safari/604.1"
	chrome = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 " +
		"Mobile Safari/537.36"
)

// recording keeps all that a connection has read.
type recording struct {
	net.Conn
	read []byte
}

func (r *recording) Read(p []byte) (int, error) {
	n, err := r.Conn.Read(p)
	r.read = append(r.read, p[:n]...)
	return n, err
}

// compressed counts the compressed messages that came in one frame, and those that came in several.
func (r *recording) compressed() (whole, split int) {
	const final, deflated = 0x80, 0x40
	_, rest, _ := bytes.Cut(r.read, []byte("\r\n\r\n"))
	for len(rest) >= 10 {
		head, size := 2, int(rest[1])
		switch size {
		case 126:
			head, size = 4, int(binary.BigEndian.Uint16(rest[2:]))
		case 127:
			head, size = 10, int(binary.BigEndian.Uint64(rest[2:]))
		}
		switch rest[0] & (final | deflated) {
		case final | deflated:
			whole++
		case deflated:
			split++
		}
		rest = rest[min(head+size, len(rest)):]
	}
	return whole, split
}

// browser offers compression under a browser's name, and records its one socket.
func browser(c perchtest.Client, userAgent string) (perchtest.Client, *recording) {
	r := &recording{}
	c = c.With("User-Agent", userAgent)
	c.Sockets = &websocket.Dialer{
		EnableCompression: true,
		NetDialContext: func(ctx context.Context, network, address string) (_ net.Conn, err error) {
			r.Conn, err = new(net.Dialer).DialContext(ctx, network, address)
			return r, err
		},
	}
	return c, r
}

func TestSafariGetsNoCompressedMessageInSeveralFrames(t *testing.T) {
	server := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
	s := server.NewSession(nil)
	say := func(word func() string) {
		want := len(perchtest.Payloads[agents.Message](s)) + 8
		var steps []string
		for range 8 {
			var text strings.Builder
			for text.Len() < 28<<10 {
				text.WriteString(word())
			}
			steps = append(steps, "say "+text.String())
		}
		s.Send(strings.Join(steps, ";"))
		perchtest.Await(t, "the replies", func() bool { return len(perchtest.Payloads[agents.Message](s)) == want })
	}
	// Catching up from the first event brings all the replies in one message.
	catchUp := func(userAgent string) (whole, split int) {
		client, wire := browser(s.Client, userAgent)
		socket := dial(client)
		socket.send(object{"type": "open", "session": s.ID, "epoch": socket.epoch, "after": 1})
		socket.until(func(f frame) bool { return len(f.Events) >= 8 })
		return wire.compressed()
	}

	say(func() string { return "again" })
	if whole, split := catchUp(safari); whole == 0 || split > 0 {
		t.Errorf("of what deflates well, Safari got %d whole and %d split; want it compressed and whole", whole, split)
	}
	say(rand.Text)
	if _, split := catchUp(chrome); split == 0 {
		t.Error("Chrome got no compressed message in several frames, so these replies prove nothing")
	}
	for _, userAgent := range []string{safari, strings.Replace(safari, "Version/17.0", "CriOS/120.0.6099.119", 1)} {
		if _, split := catchUp(userAgent); split > 0 {
			t.Errorf("%d compressed messages came in several frames to %s", split, userAgent)
		}
	}

	client, _ := browser(s.Client, safari)
	classic, answer := client.Dial("/ws/sessions/" + s.ID)
	if taken := answer.Header.Get("Sec-WebSocket-Extensions"); classic == nil || taken != "" {
		t.Errorf("the classic socket answered %d with extensions %q; want no compression", answer.Status, taken)
	}
}
