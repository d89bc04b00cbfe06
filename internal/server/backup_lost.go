package server

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/commons/internal/storage/backup"
	"example.org/commons/internal/storage/store"
)

// LostFile is a file whose content was damaged or missing when a backup was taken.
type LostFile struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	Post int64  `json:"post,omitempty"`

	object string
}

// findObjects parts the contents that the backup must hold from those that it says were lost.
func (u *unpacked) findObjects(tx *store.Tx) error {
	needed, err := tx.NeededObjects()
	if err != nil {
		return err
	}
	for _, object := range needed {
		if !u.archive.Lost(object) {
			u.objects = append(u.objects, object)
			continue
		}
		files, err := tx.FilesWith(object)
		if err != nil {
			return err
		}
		for _, f := range files {
			u.Lost = append(u.Lost, LostFile{ID: f.ID, Name: f.Name, Post: f.Post, object: object})
		}
		u.Files--
	}
	return nil
}

// KeepEarlierBackup sets the backup at path aside if it has a file that its
// successor lacks, since that may be the last copy. It gives the new name, or "".
func KeepEarlierBackup(path string, lost []LostFile) (string, error) {
	if info, err := os.Stat(path); len(lost) == 0 || err != nil || info.Size() == 0 {
		return "", nil //nolint:nilerr // There is no earlier one.
	}
	earlier, err := backup.Open(path)
	if err != nil {
		return "", err
	}
	needed := slices.ContainsFunc(lost, func(f LostFile) bool { return earlier.Holds(f.object) })
	if err := earlier.Close(); err != nil || !needed {
		return "", err
	}
	ext := filepath.Ext(path)
	name := strings.TrimSuffix(path, ext) + earlier.LastEvent.UTC().Format("-20060102T150405.000000") + ext
	return name, os.Rename(path, name)
}
