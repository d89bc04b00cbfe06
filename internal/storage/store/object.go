package store

import "time"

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
	return one(tx, reads(objects), objectFields, selectObject+" WHERE sha256 = ? AND NOT doomed", sha256)
}

// PutObject stores an object's row.
func (tx *Tx) PutObject(o Object) error {
	return tx.exec(writes(objects), `INSERT INTO objects (name, sha256, check_at, doomed) VALUES (?, ?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET check_at = excluded.check_at, doomed = excluded.doomed`, objectFields(&o)...)
}

// ObjectsToCheck gives the objects whose time has come, of those that are doomed or those that are not.
func (tx *Tx) ObjectsToCheck(now time.Time, doomed bool, limit int) ([]Object, error) {
	return all(tx, reads(objects), objectFields, selectObject+" WHERE check_at > 0 AND check_at <= ? AND doomed = ? ORDER BY check_at LIMIT ?", micros(now), doomed, limit)
}

// ObjectNeeded reports whether any file has the object as its content.
func (tx *Tx) ObjectNeeded(name string) (bool, error) {
	return one(tx, reads(files), value[bool], `SELECT EXISTS (SELECT 1 FROM files WHERE object = ?)`, name)
}

// NeededObjects gives every object that is some file's content.
func (tx *Tx) NeededObjects() ([]string, error) {
	return all(tx, reads(files), value[string], `SELECT DISTINCT object FROM files ORDER BY object`)
}

// DropObject forgets an object that the file store no longer has.
func (tx *Tx) DropObject(name string) error {
	return tx.exec(writes(objects), `DELETE FROM objects WHERE name = ?`, name)
}
