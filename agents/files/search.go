package files

import (
	"bytes"
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

const (
	maxMatches       = 200
	maxMatchesInFile = 20
	maxSearched      = 4 << 20
	searchTime       = 5 * time.Second
	searchers        = 4
	// A match is shown with so many characters of its line.
	shownBefore, shownAfter = 30, 160
)

// TextMatches are in the order of their paths and lines.
type TextMatches struct {
	Matches []TextMatch `json:"matches"`
	More    bool        `json:"more,omitempty" doc:"There may be more matches than these."`
	Skipped int         `json:"skipped,omitempty" doc:"Text files that were not searched because they are over 4 MiB."`
	Coverage
}

// TextMatch is the first match in a line.
type TextMatch struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Before string `json:"before"`
	Text   string `json:"text"`
	After  string `json:"after"`
}

// search takes the query literally. Letter case counts only if the query has a capital.
func (s *Service) search(ctx context.Context, in *QueryRequest) (TextMatches, error) {
	reach, err := s.scope(ctx, in.ID)
	if err != nil {
		return TextMatches{}, err
	}
	lists, covered := s.names(ctx, reach, true)
	result := TextMatches{Matches: []TextMatch{}, Coverage: covered}
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	var buffers [searchers]bytes.Buffer
	for _, list := range lists {
		root, err := os.OpenRoot(list.dir)
		if err != nil {
			return TextMatches{}, place{shown: list.dir}.explain(err)
		}
		// Batches keep the order of the files, and let the search end once it has enough.
		for batch := range slices.Chunk(list.paths, 128) {
			if len(result.Matches) > maxMatches {
				break
			}
			if ctx.Err() != nil {
				result.Partial = true
				break
			}
			found := make([]TextMatches, len(batch))
			var group sync.WaitGroup
			for worker := range searchers {
				group.Go(func() {
					for i := worker; i < len(batch); i += searchers {
						found[i] = searchFile(root, batch[i], in.Query, &buffers[worker])
					}
				})
			}
			group.Wait()
			for i, inFile := range found {
				result.add(reach, list.dir, batch[i], inFile)
			}
		}
		root.Close()
	}
	result.More = result.More || len(result.Matches) > maxMatches
	result.Matches = result.Matches[:min(len(result.Matches), maxMatches)]
	return result, nil
}

func (t *TextMatches) add(reach scope, dir, rel string, inFile TextMatches) {
	t.Skipped += inFile.Skipped
	if len(inFile.Matches) == 0 || reach.repeats(dir, rel) {
		return
	}
	at, err := reach.locate(dir + "/" + rel)
	if err != nil {
		return
	}
	t.More = t.More || inFile.More
	for _, match := range inFile.Matches {
		match.Path = at.shown
		t.Matches = append(t.Matches, match)
	}
}

// searchFile finds nothing in what it cannot read as text.
func searchFile(root *os.Root, name, query string, buffer *bytes.Buffer) (found TextMatches) {
	f, info, err := openIn(root, name)
	if err != nil {
		return found
	}
	defer f.Close()
	buffer.Reset()
	_, err = buffer.ReadFrom(io.LimitReader(f, sniffed))
	if err != nil || Binary(buffer.Bytes()) && !isUTF16(buffer.Bytes()) {
		return found
	}
	if info.Size() > maxSearched {
		return TextMatches{Skipped: 1}
	}
	if info.Size() > sniffed {
		_, _ = buffer.ReadFrom(io.LimitReader(f, maxSearched)) // What was read before an error is searched.
	}
	text := buffer.String()
	if !utf8.ValidString(text) {
		text = decode(buffer.Bytes(), true).Text
	}
	return searchText(text, query)
}

func searchText(text, query string) (found TextMatches) {
	fold := strings.ToLower
	if query != fold(query) {
		fold = strings.Clone
	}
	if !strings.Contains(fold(text), query) {
		return found
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		before, _, matches := strings.Cut(fold(line), query)
		if !matches {
			continue
		}
		if len(found.Matches) == maxMatchesInFile {
			found.More = true
			break
		}
		// Lower case keeps the number of characters, though not that of bytes.
		runes, start := []rune(line), utf8.RuneCountInString(before)
		end := start + utf8.RuneCountInString(query)
		found.Matches = append(found.Matches, TextMatch{
			Line:   number,
			Before: strings.TrimLeft(string(runes[max(0, start-shownBefore):start]), " \t\ufeff"),
			Text:   string(runes[start:end]),
			After:  strings.TrimRight(string(runes[end:min(len(runes), end+shownAfter)]), "\r\n"),
		})
	}
	return found
}
