// Package spool sends a bundle to another machine in pieces, so that a cut link costs only the last of them.
package spool

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"perch/agents"
	"perch/agents/bundle"
)

// PieceSize is that of all but the last piece.
const PieceSize = 2 << 20

// Piece is the part of a request that carries one. One at the wrong offset is left out.
type Piece struct {
	Version string `query:"version" required:"true" pattern:"^[A-Z0-9]{1,64}$" doc:"The bundle's."`
	Offset  int64  `query:"offset" minimum:"0"`
	Size    int64  `query:"size" minimum:"1" required:"true" doc:"Of the whole bundle."`
	RawBody []byte `contentType:"application/octet-stream"`
}

// Received is the answer to a piece.
type Received struct {
	Bytes int64 `json:"bytes" doc:"The offset of the next piece."`
}

// Write packs a bundle into a file, which is on disk when it returns. The file stays also if pack fails.
func Write(path string, pack func(io.Writer) (bundle.Marks, error)) (bundle.Marks, error) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700) // Opening reports it.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return bundle.Marks{}, err
	}
	buffer := bufio.NewWriterSize(file, 256<<10)
	marks, err := pack(buffer)
	return marks, cmp.Or(buffer.Flush(), file.Sync(), file.Close(), err)
}

// Send gives put a file's pieces, from wherever the receiver has got to.
func Send(
	ctx context.Context, path, version string, put func(Piece) (Received, error), progress func(sent, size int64),
) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	piece := Piece{Version: version, Size: info.Size()}
	for stalls := 0; piece.Offset < piece.Size && ctx.Err() == nil; {
		// A request that was given up may still be reading the last buffer.
		piece.RawBody = make([]byte, min(PieceSize, piece.Size-piece.Offset))
		if _, err := file.ReadAt(piece.RawBody, piece.Offset); err != nil {
			return err
		}
		received, err := put(piece)
		if received.Bytes <= piece.Offset {
			stalls++
		}
		if err != nil || received.Bytes < 0 || stalls > 3 {
			return cmp.Or(err, errors.New("the other machine takes no more of it"))
		}
		piece.Offset = received.Bytes
		progress(piece.Offset, piece.Size)
	}
	return ctx.Err()
}

// Path is where a folder holds the bundle with a version.
func Path(dir, version string) string { return filepath.Join(dir, version+".partial") }

// Receive adds a piece to its bundle in a folder, which holds one at a time. room bounds what is still to come.
func Receive(dir string, piece Piece, room int64) (Received, error) {
	path := Path(dir, piece.Version)
	var have int64
	if info, err := os.Stat(path); err == nil {
		have = info.Size()
	} else if err := errors.Join(Clear(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return Received{}, err
	}
	if piece.Offset != have || have+int64(len(piece.RawBody)) > piece.Size {
		return Received{have}, nil
	} else if piece.Size-have > room {
		return Received{}, agents.Problemf(agents.CodeDiskFull, "There is no room for %d MiB.", piece.Size>>20+1).
			WithRemedy("Make room there, and try again.")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return Received{}, err
	}
	n, err := file.Write(piece.RawBody)
	return Received{have + int64(n)}, errors.Join(err, file.Close())
}

// Clear removes what a folder has received.
func Clear(dir string) (err error) {
	entries, _ := os.ReadDir(dir) // There may be none.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".partial" {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
