package files

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const (
	utf8Mark = "\xef\xbb\xbf"
	// sniffed is how much of a file's beginning says whether it is text. git looks as far.
	sniffed = 8000
)

// FileText is the readable form of some bytes.
type FileText struct {
	Text     string `json:"text,omitempty" doc:"Without a byte order mark. If line_ends is crlf, its lines end in LF alone."`
	Encoding string `json:"encoding,omitempty" enum:"utf-8,utf-8-bom,utf-16,other" doc:"With other, each byte that is not UTF-8 is read as Windows-1252."`
	LineEnds string `json:"line_ends,omitempty" enum:"lf,crlf,mixed"`
}

// Binary reports whether bytes from the beginning of a file are no text.
func Binary(head []byte) bool { return bytes.IndexByte(head[:min(len(head), sniffed)], 0) >= 0 }

func isUTF16(head []byte) bool {
	marked := bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
	return marked && !bytes.HasPrefix(head[2:], []byte{0, 0}) // as UTF-32 begins
}

// decode takes whole to mean that data is all of a file.
func decode(data []byte, whole bool) FileText {
	t := FileText{Text: string(data), Encoding: "utf-8"}
	switch {
	case whole && isUTF16(data):
		// It replaces what it cannot read, and never fails.
		t.Text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().String(t.Text)
		t.Encoding = "utf-16"
	case !utf8.Valid(data):
		t.Text, t.Encoding = readable(data), "other"
	case strings.HasPrefix(t.Text, utf8Mark):
		t.Text, t.Encoding = t.Text[len(utf8Mark):], "utf-8-bom"
	}
	switch pairs := strings.Count(t.Text, "\r\n"); {
	case pairs == 0:
		t.LineEnds = "lf"
	case pairs == strings.Count(t.Text, "\n") && !strings.Contains(t.Text, "\r\r\n"):
		t.Text, t.LineEnds = strings.ReplaceAll(t.Text, "\r\n", "\n"), "crlf"
	default:
		t.LineEnds = "mixed"
	}
	return t
}

// encode gives other text the form of this UTF-8 text. Mixed line ends are part of a text, and stay as they are given.
func (t FileText) encode(text string) []byte {
	if t.LineEnds != "mixed" {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if t.LineEnds == "crlf" {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if t.Encoding == "utf-8-bom" {
		text = utf8Mark + text
	}
	return []byte(text)
}

// readable keeps what is UTF-8, since one stray byte in a log should not garble the rest.
func readable(data []byte) string {
	var text strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return text.String()
}

func versionOf(data []byte) string { return fmt.Sprintf("%.16x", sha256.Sum256(data)) }
