// Package folder answers questions about project folders: where they are, what is inside them and what is not.
package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
)

const maxListed = 2000

// Listing is a folder and the folders in it.
type Listing struct {
	Path    string   `json:"path"`
	Parent  string   `json:"parent,omitempty" doc:"Absent at the root."`
	Folders []string `json:"folders" doc:"Names, with hidden ones last."`
	More    bool     `json:"more,omitempty" doc:"There are more than 2000; type a name to reach the rest."`
}

// Existing turns what a person typed into the clean, absolute path of a folder that exists.
func Existing(typed string) (string, error) {
	path, err := absolute(typed)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", agents.Problemf(agents.CodeBadFolder, "The folder %s does not exist.", path).
			WithRemedy("Check its spelling, or make it first.")
	case err != nil:
		return "", unusable(err)
	case !info.IsDir():
		return "", agents.Problemf(agents.CodeBadFolder, "%s is a file, not a folder.", path).
			WithRemedy("Choose the folder that holds it.")
	}
	return path, nil
}

// List returns the folders in a folder, symlinks to folders included.
func List(typed string) (Listing, error) {
	path, err := Existing(typed)
	if err != nil {
		return Listing{}, err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return Listing{}, unusable(err)
	}
	listing := Listing{Path: path, Folders: []string{}}
	if parent := filepath.Dir(path); parent != path {
		listing.Parent = parent
	}
	for _, entry := range entries {
		if entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 && isDir(filepath.Join(path, entry.Name())) {
			listing.Folders = append(listing.Folders, entry.Name())
		}
	}
	slices.SortStableFunc(listing.Folders, func(a, b string) int { return strings.Compare(sortKey(a), sortKey(b)) })
	listing.More = len(listing.Folders) > maxListed
	if listing.More {
		listing.Folders = listing.Folders[:maxListed]
	}
	return listing, nil
}

// Make creates a folder and its parents. One that exists already is fine.
func Make(typed string) (Listing, error) {
	path, err := absolute(typed)
	if err != nil {
		return Listing{}, err
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return Listing{}, unusable(err)
	}
	return List(path)
}

func absolute(typed string) (string, error) {
	path := strings.TrimSpace(typed)
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", agents.Problemf(agents.CodeBadFolder, "perch does not know the home folder: %v.", err).
				WithRemedy("Give the full path.")
		}
		path = ExpandHome(path, home)
	}
	if !filepath.IsAbs(path) {
		return "", agents.Problemf(agents.CodeBadFolder, "%q is not a full path.", path).
			WithRemedy("Start it with / or ~/.")
	}
	return filepath.Clean(path), nil
}

func sortKey(name string) string {
	if strings.HasPrefix(name, ".") {
		return "1" + strings.ToLower(name)
	}
	return "0" + strings.ToLower(name)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func unusable(err error) error {
	return agents.Problemf(agents.CodeBadFolder, "The folder cannot be used: %v.", err).
		WithRemedy("Choose a folder that perch's user may use.")
}
