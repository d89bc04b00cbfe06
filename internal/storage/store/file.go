package store

import (
	"time"

	"example.org/commons/internal/policy"
)

// TextName is the text of an upload's event that holds the file's name.
const TextName = "name"

const fileColumns = "id, uploader, family, at, size, sha256, media_type, object, post"

var (
	insertFile = insert("files", fileColumns)
	selectFile = "SELECT " + fileColumns + ", " + text("files.id", TextName) + " FROM files"
)

func fileValues(f *policy.File) []any {
	return []any{&f.ID, &f.Uploader, &f.Family, at(&f.At), &f.Size, &f.SHA256, &f.MediaType, &f.Object, &f.Post}
}

func fileFields(f *policy.File) []any { return append(fileValues(f), &f.Name) }

// AddFile stores an upload.
func (tx *Tx) AddFile(f policy.File) error { return tx.exec(insertFile, fileValues(&f)...) }

// File gives a file.
func (tx *Tx) File(id int64) (policy.File, error) {
	return one(tx, fileFields, selectFile+" WHERE id = ?", id)
}

// FilesOf gives a post's files, in the order of their upload.
func (tx *Tx) FilesOf(post int64) ([]policy.File, error) {
	return all(tx, fileFields, selectFile+" WHERE post = ? ORDER BY id", post)
}

// FileNames gives the names of a post's files.
func (tx *Tx) FileNames(post int64) ([]string, error) {
	return all(tx, value[string], "SELECT "+text("files.id", TextName)+" FROM files WHERE post = ? ORDER BY id", post)
}

// Attach puts a file on a post.
func (tx *Tx) Attach(file, post int64) error {
	return tx.exec(`UPDATE files SET post = ? WHERE id = ?`, post, file)
}

// Unattached gives files that were uploaded by a time, and are on no post.
func (tx *Tx) Unattached(by time.Time, limit int) ([]policy.File, error) {
	return all(tx, fileFields, selectFile+" WHERE post = 0 AND at <= ? ORDER BY id LIMIT ?", micros(by), limit)
}

// DropFile forgets a file, and has the sweep look at its object from a time on.
func (tx *Tx) DropFile(f policy.File, checkAt time.Time) error {
	if err := tx.exec(`DELETE FROM files WHERE id = ?`, f.ID); err != nil {
		return err
	}
	return tx.exec(`UPDATE objects SET check_at = ? WHERE name = ? AND check_at < ?`, micros(checkAt), f.Object, micros(checkAt))
}

// FileBytes gives how much of its quota a family has used.
func (tx *Tx) FileBytes(family string) (int64, error) {
	return one(tx, value[int64], `SELECT CAST(COALESCE(SUM(CASE WHEN size < ? THEN ? ELSE size END), 0) AS BIGINT) FROM files WHERE family = ?`,
		policy.LeastFileCost, policy.LeastFileCost, family)
}

// Object is a content in the file store.
type Object struct {
	Name, SHA256 string
	CheckAt      time.Time // when the sweep is to see whether a file needs it; zero for never
	Doomed       bool
}

const selectObject = "SELECT name, sha256, check_at, doomed FROM objects"

func objectFields(o *Object) []any { return []any{&o.Name, &o.SHA256, at(&o.CheckAt), &o.Doomed} }

// ObjectFor gives the object that is not doomed and has a digest.
func (tx *Tx) ObjectFor(sha256 string) (Object, error) {
	return one(tx, objectFields, selectObject+" WHERE sha256 = ? AND NOT doomed", sha256)
}

// PutObject stores an object's row.
func (tx *Tx) PutObject(o Object) error {
	return tx.exec(`INSERT INTO objects (name, sha256, check_at, doomed) VALUES (?, ?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET check_at = excluded.check_at, doomed = excluded.doomed`, objectFields(&o)...)
}

// ObjectsToCheck gives the objects whose time has come, of those that are doomed or those that are not.
func (tx *Tx) ObjectsToCheck(now time.Time, doomed bool, limit int) ([]Object, error) {
	return all(tx, objectFields, selectObject+" WHERE check_at > 0 AND check_at <= ? AND doomed = ? ORDER BY check_at LIMIT ?", micros(now), doomed, limit)
}

// ObjectNeeded reports whether any file has the object as its content.
func (tx *Tx) ObjectNeeded(name string) (bool, error) {
	return one(tx, value[bool], `SELECT EXISTS (SELECT 1 FROM files WHERE object = ?)`, name)
}

// NeededObjects gives every object that is some file's content.
func (tx *Tx) NeededObjects() ([]string, error) {
	return all(tx, value[string], `SELECT DISTINCT object FROM files ORDER BY object`)
}

// DropObject forgets an object that the file store no longer has.
func (tx *Tx) DropObject(name string) error {
	return tx.exec(`DELETE FROM objects WHERE name = ?`, name)
}
