package logs

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// bounded keeps the console small where it is the file that launchd opened for it, since launchd never rotates that.
// Any other console is returned as it is.
func bounded(console io.Writer, home string) io.Writer {
	file, ok := console.(*os.File)
	if !ok {
		return console
	}
	own, err := file.Stat()
	if err != nil || !own.Mode().IsRegular() {
		return console
	}
	dir := filepath.Join(home, "Library", "Logs")
	names, _ := fs.Glob(os.DirFS(dir), "perch*.log")
	for _, name := range names {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && os.SameFile(own, info) {
			return serviceFile{file, path}
		}
	}
	return console
}

// serviceFile is copied and emptied when it is full. A rename would take the runtime's own crash reports with it.
type serviceFile struct {
	file *os.File
	path string
}

func (f serviceFile) Write(line []byte) (int, error) {
	const most = fileMegabytes << 20
	if info, err := f.file.Stat(); err == nil && info.Size() >= most {
		f.keepEnd(info.Size()-most, most)
		if f.file.Truncate(0) == nil {
			_, _ = f.file.Seek(0, io.SeekStart)
		}
	}
	return f.file.Write(line)
}

// keepEnd may fail: the data folder has the same lines.
func (f serviceFile) keepEnd(from, length int64) {
	source, err := os.Open(f.path)
	if err != nil {
		return
	}
	defer source.Close()
	end := make([]byte, length)
	n, _ := source.ReadAt(end, from)
	_ = os.WriteFile(f.path+".1", end[:n], 0o600)
}
