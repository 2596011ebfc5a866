package format

import (
	"regexp"
	"strings"
	"testing"
)

func markups() map[string]string {
	return map[string]string{
		"![x](https://example.com) !![y](z)":  "[x](https://example.com) [y](z)",
		`<img src="x"> \<b> \\<i>`:            `\<img src="x"> \<b> \\\<i>`,
		"`a_b $c` ``a`b`` `Vec<T_>` $5":       "`a_b $c` ``a`b`` Vec\\<T\\_> \\$5",
		"```\n<p> ![\n```\n<p>":               "```\n<p> ![\n```\n\\<p>",
		"```\n    ```\n<p>\n```":              "```\n    ```\n<p>\n```",
		"    ```\n<p>":                        "```\n<p>",
		"- a\n  ```\n   b\n<p>\n  ```\n- <p>": "- a\n```\n b\n<p>\n```\n- \\<p>",
		"```\r```\r<p>":                       "```\n```\n\\<p>",
		"$$\n```\n$$\n<p>":                    "\\$\\$\n```\n$$\n<p>",
		"`a\nb` <p> `c`":                      "\\`a\nb \\<p> c\\`",
		"[a](`) ![b](c) `":                    "[a]() \\!\\[b\\](c) ",
		"````<`\n```\n<p>":                    "\\`\\`\\`\\<\n```\n<p>",
	}
}

func TestMarkdownHoldsNoTagOrImage(t *testing.T) {
	for given, want := range markups() {
		if got := Rich(given).Markdown; got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}

// FuzzRichIsInert finds code blocks by CommonMark's rules, and trusts no code span.
func FuzzRichIsInert(f *testing.F) {
	for given := range markups() {
		f.Add(given)
	}
	opening, escape := regexp.MustCompile("^( {0,3})(?:(```+)[^`]*|(~~~+).*)$"), regexp.MustCompile(`\\.`)
	f.Fuzz(func(t *testing.T, given string) {
		made, mark := Rich(given).Markdown, ""
		for line := range strings.SplitSeq(made, "\n") {
			switch match, bare := opening.FindStringSubmatch(line), escape.ReplaceAllString(line, "_"); {
			case mark != "":
				if match != nil && strings.HasPrefix(match[2]+match[3], mark) &&
					strings.Trim(line, " \t") == match[2]+match[3] {
					mark = ""
				}
			case match != nil && match[1] == "":
				mark = match[2] + match[3]
			case match != nil, strings.Contains(bare, "<"), strings.Contains(bare, "!["):
				t.Fatalf("%q became %q, in which %q is live", given, made, line)
			}
		}
	})
}
