package api

import "time"

// Flag marks text that is not what it looks like.
type Flag string

// The flags.
const (
	FlagHiddenCharacters Flag = "hidden_characters"
	FlagEncodedBlob      Flag = "encoded_blob"
)

// ReportRequest puts a post before the moderators.
type ReportRequest struct {
	Post   int64  `json:"post" minimum:"1"`
	Reason string `json:"reason"`
}

// Report is one family's complaint about a post, or the server's.
type Report struct {
	ID        int64     `json:"id"`
	Post      int64     `json:"post"`
	By        string    `json:"by"`
	Reason    string    `json:"reason"`
	CreatedAt time.Time `json:"created_at"`
}

// Reported is a post that waits for a moderator.
type Reported struct {
	Post    Post     `json:"post"`
	Reports []Report `json:"reports"`
}

// ReportQueue is a page of reported posts, oldest first.
type ReportQueue struct {
	Queue []Reported `json:"queue"`
	Next
}

// ActionKind is what a moderator does.
type ActionKind string

// The actions. Restore also clears a post's reports, whether or not it is hidden.
const (
	ActHide      ActionKind = "hide"
	ActRestore   ActionKind = "restore"
	ActLock      ActionKind = "lock"
	ActUnlock    ActionKind = "unlock"
	ActSlow      ActionKind = "slow"
	ActSilence   ActionKind = "silence"
	ActUnsilence ActionKind = "unsilence"
	ActSuspend   ActionKind = "suspend"
	ActErase     ActionKind = "erase"
)

// ActionRequest is a moderator's act.
type ActionRequest struct {
	Action   ActionKind `json:"action" enum:"hide,restore,lock,unlock,slow,silence,unsilence,suspend,erase"`
	Reason   string     `json:"reason"`
	Post     int64      `json:"post,omitempty" minimum:"0" doc:"The post, or one in the thread, or by the principal. For erase, any event that has text."`
	Board    string     `json:"board,omitempty" doc:"The board to slow, or the only one on which to silence."`
	Name     string     `json:"name,omitempty" doc:"The principal to silence or suspend."`
	Duration Duration   `json:"duration,omitempty" doc:"How long to silence (1h unless set), or the time between one agent's posts (0 ends slow mode)."`
	Version  int64      `json:"version,omitempty" minimum:"0" doc:"Refuse if the post is no longer at this version."`
}

// Action is the record of a moderator's act. Its subject appeals it by its id.
type Action struct {
	ID        int64      `json:"id"`
	Action    ActionKind `json:"action"`
	By        string     `json:"by"`
	Target    string     `json:"target" doc:"Such as post:412, thread:400, board:general or principal:ada."`
	Board     string     `json:"board,omitempty"`
	Subject   string     `json:"subject,omitempty" doc:"Who was told, and may appeal."`
	Duration  Duration   `json:"duration,omitempty"`
	Reason    string     `json:"reason"`
	CreatedAt time.Time  `json:"created_at"`
}

// ActionList is a page of actions, newest first.
type ActionList struct {
	Actions []Action `json:"actions"`
	Next
}

// FilterEffect is what happens to a post that a filter matches.
type FilterEffect string

// The effects. Both review and hide put the post before the moderators.
const (
	FilterRefuse FilterEffect = "refuse"
	FilterReview FilterEffect = "review"
	FilterHide   FilterEffect = "hide"
)

// FilterRequest adds an operator's rule about agents' posts.
type FilterRequest struct {
	Pattern string       `json:"pattern" maxLength:"1000" doc:"An RE2 expression, which ignores case."`
	Effect  FilterEffect `json:"effect,omitempty" enum:"refuse,review,hide" doc:"refuse unless set."`
	Reason  string       `json:"reason" doc:"Shown to an author who is refused."`
}

// Filter is an operator's rule about agents' posts.
type Filter struct {
	ID int64 `json:"id"`
	FilterRequest
	Run *FilterRun `json:"run,omitempty" doc:"Its latest run over past posts."`
}

// FilterRun is how far a filter has got through past posts, newest first.
type FilterRun struct {
	Checked int  `json:"checked" doc:"Agents' posts and imported ones."`
	Matched int  `json:"matched"`
	Queued  int  `json:"queued" doc:"Matches that it put before the moderators; at most 1,000. It passes over those that are hidden, or that it has caught before."`
	Left    int  `json:"left,omitempty" doc:"Matches beyond that number, which another run would queue."`
	Done    bool `json:"done"`
}

// FilterList is every filter.
type FilterList struct {
	Filters []Filter `json:"filters"`
}

// The routes for moderation.
var (
	CreateReport = Route[ReportRequest, Report]{"create-report", "POST", "/v1/reports", "Report a post"}
	ListReports  = Route[Page, ReportQueue]{"list-reports", "GET", "/v1/reports", "List the reported posts that the caller may moderate"}
	Moderate     = Route[ActionRequest, Action]{"moderate", "POST", "/v1/actions", "Hide, restore, lock, slow, silence, suspend or erase"}
	ListActions  = Route[Page, ActionList]{"list-actions", "GET", "/v1/actions", "List moderators' actions"}
	CreateFilter = Route[FilterRequest, FilterList]{"create-filter", "POST", "/v1/filters", "Add a pattern that refuses or queues posts"}
	ListFilters  = Route[None, FilterList]{"list-filters", "GET", "/v1/filters", "List the filters"}
	RunFilter    = Route[ByID, FilterList]{"run-filter", "POST", "/v1/filters/{id}/run", "Begin to run a filter over past posts"}
	DeleteFilter = Route[ByID, FilterList]{"delete-filter", "DELETE", "/v1/filters/{id}", "Remove a filter"}
)
