package holder

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"syscall"
)

// stopSignal asks a holder of any version to stop its agent. A signal cannot queue behind a large write, and the
// kernel delivers it even if the sender dies.
const stopSignal = syscall.SIGUSR1

var order = binary.BigEndian

// The kinds of request. A holder ignores any other.
const (
	kindHello   = 'H' // number is the server's pid
	kindWrite   = 'W' // number is the write's
	kindRelease = 'R' // number is a spool offset
)

const (
	requestHeaderSize = 17
	statusSize        = 25
)

// request is a frame from the server to the holder.
type request struct {
	kind   byte
	number uint64
	data   []byte
}

func (r request) send(w io.Writer) error {
	header := append(make([]byte, 0, requestHeaderSize), r.kind)
	header = order.AppendUint64(header, r.number)
	header = order.AppendUint64(header, uint64(len(r.data)))
	_, err := (&net.Buffers{header, r.data}).WriteTo(w)
	return err
}

// readRequest returns a whole request or an error.
func readRequest(r io.Reader) (request, error) {
	var header [requestHeaderSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return request{}, err
	}
	size := order.Uint64(header[9:])
	if size > 1<<32 {
		return request{}, fmt.Errorf("a request of %d bytes is too large", size)
	}
	req := request{kind: header[0], number: order.Uint64(header[1:]), data: make([]byte, size)}
	_, err := io.ReadFull(r, req.data)
	return req, err
}

// status is a frame from the holder to the server. Each one supersedes all before it.
type status struct {
	spooled   int64
	stderr    int64
	written   uint64
	displaced bool
}

func (s status) encode(b *[statusSize]byte) {
	order.PutUint64(b[0:], uint64(s.spooled))
	order.PutUint64(b[8:], uint64(s.stderr))
	order.PutUint64(b[16:], s.written)
	b[24] = 0
	if s.displaced {
		b[24] = 1
	}
}

func decodeStatus(b *[statusSize]byte) status {
	return status{
		spooled:   int64(order.Uint64(b[0:])),
		stderr:    int64(order.Uint64(b[8:])),
		written:   order.Uint64(b[16:]),
		displaced: b[24] == 1,
	}
}
