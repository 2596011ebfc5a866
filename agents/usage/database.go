package usage

import (
	"context"
	"os"
	"time"

	"perch/agents/archive"
)

// readRows takes the rows that have changed. Its offset is a time, less a margin for late commits.
func (s *Service) readRows(ctx context.Context, place archive.Place, counter archive.RowCounter) error {
	path := place.Home.Database
	file := archive.File{Path: path}
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err == nil {
			file.Size, file.Modified = file.Size+info.Size(), max(file.Modified, info.ModTime().UnixNano())
		}
	}
	p := s.files[path]
	if p.File == file || file.Size == 0 {
		return nil
	}
	db, err := archive.OpenDatabase(path)
	if err != nil {
		return err
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, counter.UsageQuery(), p.Offset-time.Hour.Milliseconds())
	if err != nil {
		return err
	}
	defer rows.Close()
	var calls []archive.Call
	for rows.Next() {
		var updated int64
		var data []byte
		if err := rows.Scan(&updated, &data); err != nil {
			return err
		}
		p.Offset, calls = max(p.Offset, min(updated, time.Now().UnixMilli())), append(calls, counter.CountRow(data))
	}
	if err := rows.Err(); err != nil {
		return err
	}
	p.File = file
	return s.save(ctx, place.Agent, calls, &p)
}
