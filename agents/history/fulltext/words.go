// Package fulltext prepares texts and queries for an index of words in any script, and finds a match in its text.
package fulltext

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// unspaced are the scripts that put no spaces between words. Each of their characters is indexed by itself, and a word
// is found as a phrase.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao,
	unicode.Khmer, unicode.Myanmar,
}

// plainLetters are those that no decomposition takes to what people type for them.
var plainLetters = map[rune]string{'ß': "ss", 'ø': "o", 'ł': "l", 'đ': "d", 'ı': "i", 'æ': "ae", 'œ': "oe", 'ς': "σ"}

// word is a token in lower case and without accents, and the bytes that it stands for.
type word struct {
	text       []byte // valid until the next word
	start, end int
}

func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		var w word
		flush := func() bool {
			more := len(w.text) == 0 || yield(w)
			w.text = w.text[:0]
			return more
		}
		for at, size := 0, 0; at < len(text); at += size {
			var r rune
			r, size = utf8.DecodeRuneInString(text[at:])
			if len(w.text) == 0 {
				w.start = at
			}
			switch r = unicode.ToLower(r); {
			case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
				w.text, w.end = append(w.text, byte(r)), at+size
			case r < utf8.RuneSelf, r == utf8.RuneError:
				if !flush() {
					return
				}
			case unicode.In(r, unicode.Mn, unicode.Cf):
				w.end = at + size
			case unicode.In(r, unspaced...), unicode.Is(unicode.So, r):
				if !flush() {
					return
				}
				w = (word{appendPlain(w.text, r), at, at + size})
				if !flush() {
					return
				}
			case unicode.In(r, unicode.L, unicode.N, unicode.Mc):
				w.text, w.end = appendPlain(w.text, r), at+size
			case !flush():
				return
			}
		}
		flush()
	}
}

func appendPlain(to []byte, r rune) []byte {
	for _, part := range norm.NFKD.String(string(r)) {
		part = unicode.ToLower(part)
		if plainLetters[part] != "" {
			to = append(to, plainLetters[part]...)
		} else if unicode.In(part, unicode.L, unicode.N, unicode.Mc, unicode.So) {
			to = utf8.AppendRune(to, part)
		}
	}
	return to
}

// Fold is a text's words, with a space after each.
func Fold(text string) string {
	folded := make([]byte, 0, len(text)+1)
	for w := range words(text) {
		folded = append(append(folded, w.text...), ' ')
	}
	return string(folded)
}

// Phrases splits a query at spaces outside quotes. Each phrase is folded, so none holds an operator.
func Phrases(query string) (found []string) {
	for i, part := range strings.Split(strings.NewReplacer("“", `"`, "”", `"`, "„", `"`).Replace(query), `"`) {
		terms := []string{part}
		if i%2 == 0 {
			terms = strings.Fields(part)
		}
		for _, term := range terms {
			if phrase := strings.TrimSpace(Fold(term)); phrase != "" {
				found = append(found, phrase)
			}
		}
	}
	return found
}

// Excerpt is the first place where a text has a phrase, the last word of which may go on.
func Excerpt(text, phrase string) (before, match, after string) {
	wanted := strings.Fields(phrase)
	var starts []int
	var seen []string
	start, end := 0, 0
	for w := range words(text) {
		starts, seen = append(starts, w.start), append(seen, string(w.text))
		if first := len(seen) - len(wanted); first >= 0 && seen[first][0] == phrase[0] &&
			strings.HasPrefix(strings.Join(seen[first:], " "), phrase) {
			start, end = starts[first], w.end
			break
		}
	}
	const lead, trail = 50, 200
	before, after = text[max(0, start-lead):start], text[end:min(len(text), end+trail)]
	if start > lead {
		before = "…" + before[strings.IndexByte(before, ' ')+1:]
	}
	if end+trail < len(text) {
		after += "…"
	}
	return oneLine(before), oneLine(text[start:end]), oneLine(after)
}

// oneLine keeps a space at either end, where the text joins its neighbour.
func oneLine(text string) string {
	joined := strings.Join(strings.Fields("."+strings.ToValidUTF8(text, "")+"."), " ")
	return joined[1 : len(joined)-1]
}
