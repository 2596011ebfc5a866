package archive

import (
	"errors"
	"fmt"
	"os"
	"slices"
)

const maxLinks = 1000

// Chain reads a transcript and the files that it goes on from as one file.
type Chain struct {
	// Headless says that an earlier file is missing.
	Headless bool
	// Dir is the folder that the last file names, if there are several.
	Dir string

	last  *os.File
	bases []link // the earliest first
}

type link struct {
	*os.File
	size int64
}

// OpenChain opens the transcript that ends in a file.
func OpenChain(path string, format Format) (*Chain, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	c := &Chain{last: file}
	if err := c.openBases(format); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Chain) openBases(format Format) error {
	chained, ok := format.(Chained)
	if !ok {
		return nil
	}
	for file := c.last; len(c.bases) < maxLinks; {
		var path string
		var size int64
		_, err := Forward(file, 0, func(_ int64, first []byte) bool {
			path, size = chained.Base(c.last.Name(), first)
			if size > 0 && file == c.last {
				c.Dir = format.Entry(first, "").Dir
			}
			return false
		})
		if err != nil || size <= 0 {
			return err
		}
		if info, err := os.Stat(path); err != nil || info.Size() < size {
			c.Headless = true
			return nil //nolint:nilerr // What is left can still be read.
		}
		file, err = os.Open(path)
		if err != nil {
			return err
		}
		c.bases = slices.Insert(c.bases, 0, link{file, size})
	}
	return fmt.Errorf("%s goes on from more than %d files", c.last.Name(), maxLinks)
}

// ReadAt is as for a file.
func (c *Chain) ReadAt(p []byte, offset int64) (n int, err error) {
	for _, base := range c.bases {
		if offset < base.size {
			read, err := base.ReadAt(p[n:][:min(int64(len(p)-n), base.size-offset)], offset)
			n, offset = n+read, offset+int64(read)
			if err != nil || n == len(p) {
				return n, err
			}
		}
		offset -= base.size
	}
	read, err := c.last.ReadAt(p[n:], offset)
	return n + read, err
}

// Size is the length of the whole, as it is now.
func (c *Chain) Size() (int64, error) {
	info, err := c.last.Stat()
	if err != nil {
		return 0, err
	}
	size := info.Size()
	for _, base := range c.bases {
		size += base.size
	}
	return size, nil
}

// Close closes every file.
func (c *Chain) Close() error {
	err := c.last.Close()
	for _, base := range c.bases {
		err = errors.Join(err, base.Close())
	}
	return err
}
