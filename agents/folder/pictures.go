package folder

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"perch/agents"
)

// Limits on what is kept with one message. The app shows as many mentions.
const (
	maxEmbedded     = 12
	maxMentioned    = 4
	maxPictureBytes = 2 * agents.MaxUploadBytes
)

var (
	fencedCode = regexp.MustCompile("(?ms)^[ \t]*(?:```.*?(?:^[ \t]*```|\\z)|~~~.*?(?:^[ \t]*~~~|\\z))")
	// reference matches, in this order: code, an image or a link with its destination, and a link's definition.
	reference = regexp.MustCompile("`([^`\n]+)`" +
		`|(!?)\[[^\[\]]*\]\(\s*(<[^>\n]+>|(?:[^\s()]|\([^\s()]*\))+)` +
		`|(?m:^ {0,3}\[[^\]]+\]:\s*(<[^>\n]+>|\S+))`)
	remote      = regexp.MustCompile(`(?i)^([a-z][a-z0-9+.-]*:|//)`)
	pictureName = regexp.MustCompile(`(?i)[^\s*/]\.(png|jpe?g|gif|webp)$`)
)

// Pictures reads, from inside the folders, the pictures that a Markdown text embeds, links or names in backticks. One
// that is not there has no Data. One that is over a limit is left out.
func Pictures(folders []string, markdown string) (pictures []agents.KeptPicture) {
	room := maxPictureBytes
	for _, path := range picturePaths(markdown) {
		data, err := Image(folders, path)
		problem, _ := errors.AsType[*agents.Problem](err)
		if len(data) > room || problem != nil && problem.Code == agents.CodeTooLarge {
			continue
		}
		room -= len(data)
		pictures = append(pictures, agents.KeptPicture{Path: path, Data: data})
	}
	return pictures
}

func picturePaths(markdown string) []string {
	if !strings.ContainsAny(markdown, "`[") {
		return nil
	}
	var embedded, mentioned []string
	for _, match := range reference.FindAllStringSubmatch(fencedCode.ReplaceAllString(markdown, ""), -1) {
		code, image, destination, defined := match[1], match[2] != "", match[3], match[4]
		path := localPath(code + strings.Trim(destination+defined, "<>"))
		named := pictureName.MatchString(path)
		switch {
		case path == "" || slices.Contains(embedded, path):
		case (image || defined != "" && named) && len(embedded) < maxEmbedded:
			embedded = append(embedded, path)
			mentioned = slices.DeleteFunc(mentioned, func(other string) bool { return other == path })
		case named && len(mentioned) < maxMentioned && !slices.Contains(mentioned, path):
			mentioned = append(mentioned, path)
		}
	}
	return append(embedded, mentioned...)
}

// localPath is the file that an address names, or empty for a remote one.
func localPath(address string) string {
	const scheme = "file://"
	if len(address) >= len(scheme) && strings.EqualFold(address[:len(scheme)], scheme) {
		address = address[len(scheme):]
	}
	if remote.MatchString(address) || len(address) > 4096 {
		return ""
	}
	if path, err := url.PathUnescape(address); err == nil {
		return path
	}
	return address
}
