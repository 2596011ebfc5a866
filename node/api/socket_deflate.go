package api

import (
	"compress/flate"
	"strings"
)

const (
	// compressAbove keeps deflate off the path of single tokens.
	compressAbove = 1 << 10
	// frameSize is the most of a compressed message that goes into one frame. A plain message is never split.
	frameSize    = 64 << 10
	deflateLevel = flate.BestSpeed
)

// isWebKit is true of Safari and of every other browser on iOS. Chromium names WebKit too.
func isWebKit(userAgent string) bool {
	return strings.Contains(userAgent, "AppleWebKit/") && !strings.Contains(userAgent, "Chrome/")
}

// compresses says whether a message goes compressed. Safari may drop a socket on a compressed message in several
// frames, so it gets such a message plain.
func (s *socket) compresses(data []byte) bool {
	return len(data) > compressAbove && (!s.webKit || deflatesToOneFrame(data))
}

func deflatesToOneFrame(data []byte) bool {
	const room = frameSize - 1<<10 // Deflate makes some data a little longer.
	if len(data) <= room {
		return true
	}
	var size byteCount
	w, _ := flate.NewWriter(&size, deflateLevel) // The level is valid, and counting never fails.
	_, _ = w.Write(data)
	_ = w.Flush()
	return size <= room
}

type byteCount int

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
}
