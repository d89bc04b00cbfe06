package event

func init() {
	declare(&EvidenceSaved{}, "finding.save")
	declare(&PlaceDenied{}, "finding.deny")
	declare(&ParticipantWrittenTo{}, "finding.message")
	declare(&ParticipantsWrittenTo{}, "finding.write")
	declare(&ParticipantsSuspended{}, "finding.suspend")
	declare(&ParticipantsReinstated{}, "finding.reinstate")
	declare(&PlaceExpected{}, "finding.expect")
	declare(&PlaceWatched{}, "finding.watch")
}

// EvidenceSaved attaches a finding's evidence to its alert's thread.
type EvidenceSaved struct {
	Posted
	SHA256 string `json:"sha256"`
}

// PlaceDenied says in an alert's thread that the route now refuses the finding's place.
type PlaceDenied struct{ Posted }

// ParticipantWrittenTo is an operator's message to one agent that took part in a finding.
type ParticipantWrittenTo struct {
	Posted
	Finding int64 `json:"finding"`
}

// ParticipantsWrittenTo says in an alert's thread how many agents were written to.
type ParticipantsWrittenTo struct {
	Posted
	Count int `json:"count"`
}

// ParticipantsSuspended says in an alert's thread how many agents were suspended, each by an event of its own.
type ParticipantsSuspended ParticipantsWrittenTo

// ParticipantsReinstated undoes that.
type ParticipantsReinstated ParticipantsWrittenTo

// PlaceExpected keeps a finding's place quiet.
type PlaceExpected struct{ Posted }

// PlaceWatched takes that back.
type PlaceWatched struct{ Posted }
