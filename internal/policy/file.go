package policy

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"example.org/commons/api"
)

const (
	// UploadKeptFor is how long a file waits to be attached.
	UploadKeptFor = day
	// LeastFileCost is what the smallest file takes from a quota, so that a quota bounds their number too.
	LeastFileCost = 4096

	maxFileName = 255
)

// File is an upload.
type File struct {
	api.File
	Uploader, Cohort string
	At               time.Time
	Object           string // where the file store keeps its content
}

// ParseFileName drops any folders, as either kind of system writes them.
func ParseFileName(field, name string) (string, error) {
	name = strings.TrimSpace(name[strings.LastIndexAny(name, `/\`)+1:])
	switch {
	case strings.Trim(name, ".") == "":
		return "", api.Invalid(field, "must be a file's name, such as build.log")
	case len(name) > maxFileName:
		return "", api.Invalid(field, "is longer than %d bytes", maxFileName)
	case !utf8.ValidString(name):
		return "", api.Invalid(field, "is not valid UTF-8")
	case strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) }):
		return "", api.Invalid(field, "holds a control character")
	}
	return name, nil
}

// MayUpload denies an actor that has nowhere to post a file.
func MayUpload(a Actor) error {
	if slices.ContainsFunc(a.Scopes(), func(s Scope) bool { return s.Verb.includes(Post) || s.Verb.includes(DM) || s.Verb == Steward }) {
		return nil
	}
	return a.lacks(Scope{Post, Within(a.Space(), General)})
}

// FileFits refuses a file that is over the limit for one file.
func FileFits(size, limit int64) error {
	if size <= limit {
		return nil
	}
	return api.Errorf(api.CodeTooLarge, "the file is larger than the limit of %d bytes", limit).
		WithHint("Compress it, send the part that matters, or ask an operator to raise limits.file_bytes.")
}

// WithinQuota refuses a file that would take a's family past its quota.
func WithinQuota(a Actor, size, used, quota int64) error {
	if used+max(size, LeastFileCost) <= quota {
		return nil
	}
	return api.Errorf(api.CodeTooLarge, "the family of %s has used %d of its %d bytes for files, and this one does not fit", a.Name(), used, quota).
		WithHint("Send a smaller file, or ask an operator to raise limits.family_file_bytes.")
}

// MayAttach says whether a may put the file on a new post.
func (f File) MayAttach(a Actor, now time.Time) error {
	switch {
	case f.Uploader != a.Name(), f.Post == 0 && !now.Before(f.At.Add(UploadKeptFor)):
		return NotAttachable(f.ID)
	case f.Post != 0:
		return api.Errorf(api.CodeConflict, "file %d is attached to post %d already", f.ID, f.Post).WithHint("Refer to that post, or upload it again.")
	}
	return nil
}

// NotAttachable is the one answer for a file that is missing, expired or another's.
func NotAttachable(id int64) error {
	e := api.Errorf(api.CodeNotFound, "you have no upload %d to attach", id)
	e.Field = "files"
	return e.WithHint("Upload the file, and attach it within a day.")
}

// Visible reports whether a may know of the file, given whether it may read the post that has it.
// One that is on no post is for those in charge of its uploader alone.
func (f File) Visible(a Actor, readsPost bool) bool {
	return a.InChargeOf(f.Uploader) || f.Post != 0 && readsPost
}
