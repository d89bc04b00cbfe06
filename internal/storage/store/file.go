package store

import (
	"time"

	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const fileColumns = "id, uploader, cohort, at, size, sha256, media_type, object, post"

var (
	insertFile = insert("files", fileColumns)
	selectFile = "SELECT " + fileColumns + ", " + text("files.id", event.TextName) + " FROM files"
)

func fileValues(f *policy.File) []any {
	return []any{&f.ID, &f.Uploader, &f.Cohort, at(&f.At), &f.Size, &f.SHA256, &f.MediaType, &f.Object, &f.Post}
}

func fileFields(f *policy.File) []any { return append(fileValues(f), &f.Name) }

// AddFile stores an upload.
func (tx *Tx) AddFile(f policy.File) error {
	return tx.exec(writes(files), insertFile, fileValues(&f)...)
}

// File gives a file.
func (tx *Tx) File(id int64) (policy.File, error) {
	return one(tx, reads(files, texts), fileFields, selectFile+" WHERE id = ?", id)
}

// FilesOf gives a post's files, in the order of their upload.
func (tx *Tx) FilesOf(post int64) ([]policy.File, error) {
	return all(tx, reads(files, texts), fileFields, selectFile+" WHERE post = ? ORDER BY id", post)
}

// FileNames gives the names of a post's files.
func (tx *Tx) FileNames(post int64) ([]string, error) {
	return all(tx, reads(files, texts), value[string], "SELECT "+text("files.id", event.TextName)+" FROM files WHERE post = ? ORDER BY id", post)
}

// Attach puts a file on a post.
func (tx *Tx) Attach(file, post int64) error {
	return tx.exec(writes(files), `UPDATE files SET post = ? WHERE id = ?`, post, file)
}

// Unattached gives files that were uploaded by a time, and are on no post.
func (tx *Tx) Unattached(by time.Time, limit int) ([]policy.File, error) {
	return all(tx, reads(files, texts), fileFields, selectFile+" WHERE post = 0 AND at <= ? ORDER BY id LIMIT ?", micros(by), limit)
}

// DropFile forgets a file, and has the sweep look at its object from a time on.
func (tx *Tx) DropFile(f policy.File, checkAt time.Time) error {
	if err := tx.exec(writes(files), `DELETE FROM files WHERE id = ?`, f.ID); err != nil {
		return err
	}
	return tx.exec(writes(objects), `UPDATE objects SET check_at = ? WHERE name = ? AND check_at < ?`, micros(checkAt), f.Object, micros(checkAt))
}

const sumOfFiles = `SELECT CAST(COALESCE(SUM(CASE WHEN size < ? THEN ? ELSE size END), 0) AS BIGINT) FROM files WHERE `

// FileBytes gives how much of its quota a cohort has used.
func (tx *Tx) FileBytes(cohort string) (int64, error) {
	return one(tx, reads(files), value[int64], sumOfFiles+"cohort = ?", policy.LeastFileCost, policy.LeastFileCost, cohort)
}

// FilesWith gives every file whose content is an object.
func (tx *Tx) FilesWith(object string) ([]policy.File, error) {
	return all(tx, reads(files, texts), fileFields, selectFile+" WHERE object = ?", object)
}
