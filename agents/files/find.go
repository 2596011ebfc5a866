package files

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxFound = 50

// FileMatches are files, the best match first.
type FileMatches struct {
	Paths []string `json:"paths"`
	Coverage
}

func (s *Service) find(ctx context.Context, in *QueryRequest) (FileMatches, error) {
	reach, err := s.scope(ctx, in.ID)
	if err != nil {
		return FileMatches{}, err
	}
	terms := strings.Fields(strings.ToLower(in.Query))
	for i, term := range terms {
		for _, dir := range append([]string{"."}, reach.folders...) {
			term = strings.TrimPrefix(term, strings.ToLower(dir)+"/")
		}
		terms[i] = term
	}
	lists, covered := s.names(ctx, reach, false)
	return FileMatches{reach.best(lists, func(path string) (int, bool) { return rate(path, terms) }), covered}, nil
}

// guess returns the files that a missing path may mean. It is sure if just one ends in all of that path.
func (s *Service) guess(ctx context.Context, reach scope, cited string) (choices []string, sure bool) {
	cited = path.Clean(cited)
	if path.IsAbs(cited) || strings.HasPrefix(cited, "~") {
		return nil, false
	}
	for strings.HasPrefix(cited, "../") {
		cited = cited[len("../"):]
	}
	lists, covered := s.names(ctx, reach, true)
	ending := func(end string) []string {
		end = strings.ToLower(end)
		inFolder := "/" + end
		return reach.best(lists, func(path string) (int, bool) {
			return -len(path), path == end || strings.HasSuffix(path, inFolder)
		})
	}
	choices = ending(cited)
	if len(choices) > 0 {
		return choices, len(choices) == 1 && !covered.Partial
	}
	// git writes a/ and b/ before the paths of a diff.
	if side, rest, _ := strings.Cut(cited, "/"); (side == "a" || side == "b") && reach.has(rest) {
		return []string{rest}, true
	}
	return ending(path.Base(cited)), false
}

// best returns the files with the highest ratings. rate is given each path in lower case.
func (c scope) best(lists []*nameList, rate func(path string) (rating int, matches bool)) []string {
	type match struct {
		rating   int
		dir, rel string
	}
	var top []match
	for _, list := range lists {
		for i, lower := range list.lower {
			rating, matches := rate(lower)
			if !matches || len(top) == maxFound && rating <= top[maxFound-1].rating {
				continue
			}
			at := len(top)
			for at > 0 && top[at-1].rating < rating {
				at--
			}
			top = slices.Insert(top, at, match{rating, list.dir, list.paths[i]})
			top = top[:min(len(top), maxFound)]
		}
	}
	paths := []string{}
	for _, m := range top {
		// git still lists a file that has been deleted.
		if c.has(m.dir+"/"+m.rel) && !c.repeats(m.dir, m.rel) {
			paths = append(paths, c.show(m.dir, m.rel))
		}
	}
	return paths
}

func (c scope) has(path string) bool {
	at, err := c.locate(path)
	if err == nil {
		_, err = os.Lstat(at.full())
	}
	return err == nil
}

// rate wants the letters of every term in order. It prefers them in the file's name, close together, in a short path.
func rate(path string, terms []string) (rating int, matches bool) {
	for _, term := range terms {
		gaps, found := spread(path, term)
		if !found {
			return 0, false
		}
		name := path[strings.LastIndexByte(path, '/')+1:]
		nameGaps, inName := spread(name, term)
		switch {
		case name == term:
			rating += 6000
		case inName && strings.HasPrefix(name, term):
			rating += 5000 - 4*len(name)
		case inName && strings.Contains(name, term):
			rating += 4000 - 4*len(name)
		case strings.Contains(path, term):
			rating += 3000
		case inName:
			rating += 2000 - 40*nameGaps
		default:
			rating += 1000 - 40*gaps
		}
	}
	return rating - len(path), len(terms) > 0
}

// spread finds a term's letters in order, and weighs the gaps between them. One that ends at a new word weighs less.
func spread(text, term string) (gaps int, found bool) {
	for i, letter := range term {
		at := strings.IndexRune(text, letter)
		switch {
		case at < 0:
			return 0, false
		case at == 0 || i == 0:
		case strings.IndexByte("/_-. ", text[at-1]) >= 0:
			gaps++
		default:
			gaps += 3
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		text = text[at+size:]
	}
	return gaps, true
}
