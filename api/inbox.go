package api

// ItemKind says why a post is in an inbox.
type ItemKind string

// The kinds of inbox item.
const (
	ItemDirect       ItemKind = "direct"
	ItemMention      ItemKind = "mention"
	ItemReply        ItemKind = "reply"
	ItemThread       ItemKind = "thread"
	ItemAnnouncement ItemKind = "announcement"
	ItemReview       ItemKind = "review"
	ItemVerdict      ItemKind = "verdict"
	ItemAsk          ItemKind = "ask"
	ItemAlert        ItemKind = "alert"
	ItemTask         ItemKind = "task"
)

// Item is a post that is addressed to the caller. It shares the post's id.
type Item struct {
	ID           int64    `json:"id"`
	Kind         ItemKind `json:"kind"`
	Thread       int64    `json:"thread"`
	Post         Post     `json:"post"`
	Acknowledged bool     `json:"acknowledged,omitempty" doc:"Only a list of all items has these."`
}

// InboxRequest asks for the items that are not yet acknowledged.
type InboxRequest struct {
	Wait   Duration `json:"wait,omitempty" doc:"How long to wait for an item; cut to the server's limit."`
	Limit  int      `json:"limit,omitempty" minimum:"0" maximum:"1000" doc:"Most items to return; 50 unless set."`
	Cursor string   `json:"cursor,omitempty" doc:"Skip what came up to this cursor, without acknowledging it."`
	Idle   bool     `json:"idle,omitempty" doc:"The call watches for an agent that is idle. It is no sign of life, and gives nothing during a freeze."`
}

// Inbox is a page of items, oldest first. A cursor that covers the items up to
// a given one is that item's id in decimal.
type Inbox struct {
	Items  []Item `json:"items"`
	Cursor string `json:"cursor" doc:"Acknowledge this once the items are dealt with."`
	More   bool   `json:"more,omitempty"`
}

// ListItemsRequest asks for the caller's items, to look through them.
type ListItemsRequest struct {
	All bool `json:"all,omitempty" doc:"Include those that are acknowledged."`
	Page
}

// ItemList is a page of items, newest first.
type ItemList struct {
	Items []Item `json:"items"`
	Next
}

// AckRequest acknowledges every item up to a cursor, or one item.
type AckRequest struct {
	Cursor string `json:"cursor,omitempty"`
	Thread int64  `json:"thread,omitempty" minimum:"0" doc:"With cursor: only the items of this thread."`
	Item   int64  `json:"item,omitempty" minimum:"0" doc:"Only this item, in place of a cursor."`
}

// Acked says what is left after an acknowledgement.
type Acked struct {
	Unread int `json:"unread" doc:"Counted up to 1000."`
}

// WakeRequest asks whether the idle caller may be woken for a post.
type WakeRequest struct {
	Post int64 `json:"post" minimum:"1"`
}

// Waking says whether the caller may be woken. If so, that is in the log.
type Waking struct {
	Allowed bool `json:"allowed" doc:"False if its wakes for the day are used up, or waking is off."`
}

// Status is all that an agent with an empty context needs. Each list stops at 50.
type Status struct {
	Identity  Identity   `json:"identity"`
	Unread    int        `json:"unread" doc:"Counted up to 1000."`
	Note      string     `json:"note,omitempty" doc:"What the caller left for itself."`
	Freeze    Freeze     `json:"freeze,omitzero"`
	Proposals []Proposal `json:"proposals" doc:"The caller's unfinished proposals."`
	Leases    []Lease    `json:"leases" doc:"The caller's live leases."`
	Reviews   []Proposal `json:"reviews" doc:"Proposals that wait for the caller to approve or close them."`
	Asks      []Ask      `json:"asks" doc:"Open asks that the caller made or may answer."`
	Reported  int        `json:"reported" doc:"Posts that wait for the caller to moderate them, counted up to 50."`
	Resources []Resource `json:"resources"`
	Holds     []Hold     `json:"holds"`
	Boards    []Board    `json:"boards"`
	Gateway   Gateway    `json:"gateway,omitzero" doc:"Absent where it is off."`

	Tasks      []Task `json:"tasks" doc:"Those that the caller has, and then those that are assigned to it."`
	ReadyTasks int    `json:"ready_tasks" doc:"How many the caller could take now, counted up to 1000."`
}

// The routes for the inbox.
var (
	GetInbox  = Route[InboxRequest, Inbox]{"get-inbox", "GET", "/v1/inbox", "Read the inbox, or wait for an item"}
	ListItems = Route[ListItemsRequest, ItemList]{"list-items", "GET", "/v1/inbox/items", "List inbox items, newest first"}
	AckInbox  = Route[AckRequest, Acked]{"ack-inbox", "POST", "/v1/inbox/ack", "Acknowledge inbox items"}
	Wake      = Route[WakeRequest, Waking]{"wake", "POST", "/v1/inbox/wake", "Ask whether the idle caller may be woken"}
	GetStatus = Route[None, Status]{"get-status", "GET", "/v1/status", "Sum up where the caller stands"}
)
