package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/folder"
)

// Path is an absolute path. It expands ~, which a shell leaves alone in
// --flag=~/x and a service manager always does.
type Path string

func (p *Path) String() string { return string(*p) }

func (*Path) Type() string { return "path" }

func (p *Path) Set(path string) error {
	switch path = strings.TrimSpace(path); {
	case path == "":
		return errors.New("the path is empty")
	case path[0] == '~' && path != "~" && path[1] != '/':
		return errors.New("~ stands only for your own home; give the whole path")
	case path[0] == '~' && os.Getenv("HOME") == "":
		return fmt.Errorf("cannot expand %s, since HOME is not set; give the whole path", path)
	}
	path, err := filepath.Abs(folder.ExpandHome(path, os.Getenv("HOME")))
	*p = Path(path)
	return err
}

// Takes accepts from least to most arguments, and otherwise shows how the command is used.
func Takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

func OneArgument(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("this takes one argument: %s", cmd.UseLine())
	}
	return nil
}

// TypedMode also takes a mode as the app writes it, such as "Accept edits".
func TypedMode(typed string) agents.Mode {
	return agents.Mode(strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(typed), "-", " ")), "_"))
}

// Span is a duration that may have days and spaces, and is never negative.
type Span time.Duration

func (*Span) Type() string { return "duration" }

func (s *Span) String() string {
	if *s == 0 {
		return "0"
	}
	return time.Duration(*s).String()
}

func (s *Span) Set(typed string) error {
	errSpan := errors.New("write it as 90s, 30m, 1h30m or 2d")
	text := strings.ToLower(strings.Join(strings.Fields(typed), ""))
	var total time.Duration
	if days, rest, found := strings.Cut(text, "d"); found {
		n, err := strconv.ParseUint(days, 10, 14)
		if err != nil {
			return errSpan
		}
		total, text = time.Duration(n)*24*time.Hour, rest
		if rest == "" {
			text = "0"
		}
	}
	d, err := time.ParseDuration(text)
	if d < 0 {
		return errors.New("it cannot be negative")
	}
	if err != nil || total+d < 0 {
		return errSpan
	}
	*s = Span(total + d)
	return nil
}

// Seconds rounds up, since 0 would mean no limit.
func (s Span) Seconds() int64 {
	whole := int64(time.Duration(s) / time.Second)
	if time.Duration(s)%time.Second > 0 {
		whole++
	}
	return whole
}
