// Package logs is the server's own log: lines of text on the console, and JSON lines of
// bounded size in the data folder.
package logs

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"

	"golang.org/x/term"
	"gopkg.in/natefinch/lumberjack.v2"
)

const (
	fileMegabytes = 4
	olderFiles    = 2
	maxValueBytes = 2 << 10
)

// Log writes to the console at once, and also to the data folder after Keep.
type Log struct {
	*slog.Logger
	file     *folderWriter
	fileOnly *slog.Logger
}

// New returns a log. A person at a terminal sees only warnings, unless it is verbose.
func New(console io.Writer, verbose bool) *Log {
	kept, shown := slog.LevelInfo, slog.LevelInfo
	if verbose {
		kept, shown = slog.LevelDebug, slog.LevelDebug
	} else if f, ok := console.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		shown = slog.LevelWarn
	}
	file := &folderWriter{}
	toFile := slog.NewJSONHandler(file, &slog.HandlerOptions{Level: kept, ReplaceAttr: tame})
	toConsole := slog.NewTextHandler(bounded(console, os.Getenv("HOME")),
		&slog.HandlerOptions{Level: shown, ReplaceAttr: tame})
	return &Log{slog.New(slog.NewMultiHandler(toConsole, toFile)), file, slog.New(toFile)}
}

// Keep starts the copy in a data folder, whose lock the caller holds.
func (l *Log) Keep(data string) error {
	path := currentFile(data)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	l.file.target.Store(&lumberjack.Logger{Filename: path, MaxSize: fileMegabytes, MaxBackups: olderFiles})
	return nil
}

// Record writes to the data folder alone, for what the console is told in other words.
func (l *Log) Record(level slog.Level, message string, args ...any) {
	l.fileOnly.Log(context.Background(), level, message, args...)
}

// Stopped records the end of a server, and its cause if that was a failure.
func (l *Log) Stopped(err error) {
	if err != nil {
		l.Record(slog.LevelError, "perch stopped", "err", err)
	} else {
		l.Record(slog.LevelInfo, "perch stopped")
	}
}

func currentFile(data string) string { return filepath.Join(data, "logs", "perch.log") }

type folderWriter struct {
	target atomic.Pointer[lumberjack.Logger]
}

func (w *folderWriter) Write(line []byte) (int, error) {
	if target := w.target.Load(); target != nil {
		return target.Write(line)
	}
	return len(line), nil
}

var credential = regexp.MustCompile(`\b(tskey|sk)-[\w-]{8,}|(?i:\bbearer)[ .][\w.~+/=-]{16,}`)

// tame is a second line of defence. Callers log no secret, but an error from elsewhere can quote anything, at any
// length.
func tame(_ []string, a slog.Attr) slog.Attr {
	var text string
	switch value := a.Value.Any().(type) {
	case string:
		text = value
	case error:
		text = fmt.Sprint(value) // Unlike Error, this survives a nil pointer.
	default:
		return a
	}
	text = credential.ReplaceAllString(text, "[hidden]")
	if len(text) > maxValueBytes {
		text = fmt.Sprintf("%s… (%d bytes)", strings.ToValidUTF8(text[:maxValueBytes], ""), len(text))
	}
	return slog.String(a.Key, text)
}
