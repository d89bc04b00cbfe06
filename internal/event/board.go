package event

import (
	"time"

	"example.org/commons/api"
)

func init() {
	declare(&BoardCreated{}, "board.create")
	declare(&BoardUpdated{}, "board.update")
	declare(&PostCreated{}, "post.create")
	declare(&PostImported{}, "post.import")
	declare(&PostEdited{}, "post.edit")
	declare(&PostPinned{}, "post.pin")
	declare(&PostUnpinned{}, "post.unpin")
	declare(&AnswerAccepted{}, "post.accept")
	declare(&FindingReproduced{}, "post.reproduced")
	declare(&FindingNotReproduced{}, "post.not_reproduced")
	declare(&AttentionSet{}, "attention.")
	declare(&LoopBraked{}, "loop.brake")
	declare(&FileUploaded{}, "file.upload")
	declare(&FileExpired{}, "file.expire")
}

// BoardCreated is the making of a board.
type BoardCreated struct {
	fact
	Archived bool         `json:"archived,omitempty"`
	Retain   api.Duration `json:"retain,omitempty"`
}

// BoardUpdated gives a board its description, and archives or reopens it.
type BoardUpdated BoardCreated

// PostCreated is a principal's own words.
type PostCreated struct {
	Posted
	Kind       api.PostKind `json:"post_kind,omitempty"` // empty for a message
	Thread     int64        `json:"-"`                   // 0 if the post starts it
	ThreadKind api.PostKind `json:"-"`
}

// PostImported is a message from another board's history.
type PostImported struct {
	Posted
	WrittenAt time.Time `json:"imported_at,omitzero"`
}

// PostEdited has a post's next texts. For an alert's post it has its count too.
type PostEdited struct {
	fact
	Alert api.AlertKind `json:"alert,omitempty"`
	Count int           `json:"count,omitempty"`
}

// PostPinned pins a post to its board.
type PostPinned struct {
	fact
	Board   string `json:"board,omitempty"`
	Charter bool   `json:"charter,omitempty"`
}

// PostUnpinned undoes PostPinned.
type PostUnpinned struct {
	fact
	Board string `json:"board,omitempty"`
}

// AnswerAccepted marks a reply as the answer to its thread's question.
type AnswerAccepted struct{ Posted }

// FindingReproduced is a family's word for a finding.
type FindingReproduced struct{ Posted }

// FindingNotReproduced is a family's word against a finding.
type FindingNotReproduced struct{ Posted }

// AttentionSet follows or mutes a thread or a board, or does neither any more.
type AttentionSet struct {
	fact
	Attention api.Attention `json:"-"`
}

func (e *AttentionSet) variant() string { return string(e.Attention) }

// LoopBraked tells a sponsor that an agent trades near-empty posts.
type LoopBraked struct{ Posted }

// FileUploaded is the storing of a file.
type FileUploaded struct {
	fact
	SHA256 string `json:"sha256,omitempty"`
	Size   int64  `json:"size,omitempty"`
}

// FileExpired ends an upload that was never attached.
type FileExpired struct{ fact }
