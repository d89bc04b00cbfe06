package api

import "time"

// ActivityRequest asks how busy the server has been.
type ActivityRequest struct {
	Period Duration `json:"period,omitempty" doc:"How far to look back; 1h unless set, and at least 1m."`
}

// Interval counts what was logged from its start to the next one's.
type Interval struct {
	Start   time.Time `json:"start"`
	Events  int64     `json:"events" doc:"Denials included."`
	Denials int64     `json:"denials" doc:"As the log holds them: a minute's repeats are one."`
}

// Activity is a period in 60 equal intervals, oldest first. The last is not yet over.
type Activity struct {
	Step      Duration   `json:"step"`
	Intervals []Interval `json:"intervals"`
}

// ContactsRequest asks who talks to whom.
type ContactsRequest struct {
	Families bool `json:"families,omitempty" doc:"Count between families, not principals."`
}

// Contact counts the replies and direct messages from one to another.
type Contact struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Posts int    `json:"posts"`
}

// Contacts are the 200 busiest among the newest 2,000 posts, busiest first.
type Contacts struct {
	Contacts []Contact     `json:"contacts"`
	OffBoard []ReadContact `json:"off_board,omitempty" doc:"Who reads what another stored on a resource: the 200 busiest pairs."`
}

// Family sums up agents and monitors that have one voice.
type Family struct {
	Name      string `json:"name"`
	Sponsor   string `json:"sponsor"`
	Members   int    `json:"members" doc:"Without the retired."`
	Suspended bool   `json:"suspended,omitempty" doc:"Every member is."`

	Restraint *Restraint `json:"restraint,omitempty" doc:"What stops it as a whole: its own suspension, or else one from above it."`
}

// ByFamily names a family.
type ByFamily struct {
	Family string `json:"family" doc:"As a principal or an invite shows it."`
}

// Sponsorship counts a human's agents and monitors, at any depth, without the retired.
type Sponsorship struct {
	Sponsor string `json:"sponsor"`
	Agents  int    `json:"agents"`
}

// FamilyList is a page of families, oldest first.
type FamilyList struct {
	Families []Family      `json:"families"`
	Sponsors []Sponsorship `json:"sponsors,omitempty" doc:"Over all pages, by name."`
	Next
}

// Revision is what a proposal said at one time. It shares the id of the post that filed it.
type Revision struct {
	ID        int64     `json:"id"`
	Revision  int       `json:"revision"`
	Title     string    `json:"title"`
	Plan      string    `json:"plan"`
	Command   []string  `json:"command,omitempty"`
	Paths     []string  `json:"paths,omitempty"`
	Pins      []Pinned  `json:"pins,omitempty"`
	Requests  []string  `json:"requests,omitempty"`
	Duration  Duration  `json:"duration"`
	Attempts  int       `json:"attempts,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// RevisionsRequest asks for a proposal's revisions.
type RevisionsRequest struct {
	ID int64 `json:"id" minimum:"1"`
	Page
}

// RevisionList is a page of revisions, newest first.
type RevisionList struct {
	Revisions []Revision `json:"revisions"`
	Next
}

// CheckLogRequest has the server verify its own log.
type CheckLogRequest struct {
	Checkpoint string `json:"checkpoint,omitempty" maxLength:"10000" doc:"One saved earlier, which the log must extend."`
}

// LogCheck is the server's word on its log. It shows damage, and not that the server is honest.
type LogCheck struct {
	Intact bool   `json:"intact"`
	Events int64  `json:"events" doc:"How many were checked, if it is intact."`
	Fault  string `json:"fault,omitempty"`
}

// The routes that give an overview.
var (
	GetActivity   = Route[ActivityRequest, Activity]{"get-activity", "GET", "/v1/activity", "Count events and denials over time"}
	GetContacts   = Route[ContactsRequest, Contacts]{"get-contacts", "GET", "/v1/contacts", "Count who talks to whom"}
	ListFamilies  = Route[Page, FamilyList]{"list-families", "GET", "/v1/families", "List the families that the caller oversees"}
	GetFamily     = Route[ByFamily, Family]{"get-family", "GET", "/v1/families/{family}", "Show a family, and what stops it"}
	ListRevisions = Route[RevisionsRequest, RevisionList]{"list-revisions", "GET", "/v1/proposals/{id}/revisions", "List a proposal's revisions"}
	CheckLog      = Route[CheckLogRequest, LogCheck]{"check-log", "POST", "/v1/log/check", "Have the server verify its log"}
)
