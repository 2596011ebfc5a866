package terminal

import (
	"io"
	"regexp"
)

const (
	escape = 0x1b
	bell   = 0x07
	// longestCode bounds what is held back of a sequence that never ends.
	longestCode = 4096
)

// harmless sequences set a colour, or redraw the last lines as a progress bar does.
var harmless = regexp.MustCompile(`^\x1b\[([0-9;:]*m|[0-9]*[ABCDGK]|0?J)$`)

// Colours passes a program's output to a terminal with its colours. It drops the codes that could set the title or the
// clipboard, or make the terminal answer. A code may be split between writes.
type Colours struct {
	To   io.Writer
	code []byte // the sequence so far
	c2   bool   // a byte is held back that may begin a C1 control in UTF-8
}

func (c *Colours) Write(p []byte) (int, error) {
	shown := make([]byte, 0, len(p)+1)
	for _, b := range p {
		if c.c2 {
			c.c2 = false
			if b >= 0x80 && b < 0xa0 {
				continue
			}
			shown = append(shown, 0xc2)
		}
		switch {
		case len(c.code) > 0 || b == escape:
			c.code = append(c.code, b)
			if complete(c.code) {
				if harmless.Match(c.code) {
					shown = append(shown, c.code...)
				}
				c.code = c.code[:0]
			}
		case b == 0xc2:
			c.c2 = true
		case b >= ' ' && b != 0x7f, b == '\n', b == '\r', b == '\t', b == '\b':
			shown = append(shown, b)
		}
	}
	_, err := c.To.Write(shown)
	return len(p), err
}

func complete(code []byte) bool {
	last := code[len(code)-1]
	switch {
	case len(code) == 1:
		return false
	case len(code) >= longestCode || last == '\n':
		return true
	}
	switch code[1] {
	case '[':
		return len(code) > 2 && last >= '@'
	case ']', 'P', '_', '^', 'X':
		return last == bell || last == '\\' && code[len(code)-2] == escape
	}
	return last >= '0'
}
