package mcpapi

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

func when(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func list(names []string) string { return strings.Join(names, ", ") }

// quoteAll writes a list as a model would pass it back.
func quoteAll(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return "[" + list(quoted) + "]"
}

// who is an author as the server knows it.
func who(name string, kind api.Kind, sponsor string) string {
	switch {
	case kind == api.Imported:
		return quote(name) + " (imported, unverified)"
	case sponsor == "" || sponsor == name:
		return fmt.Sprintf("%s (%s)", name, kind)
	}
	return fmt.Sprintf("%s (%s, sponsor %s)", name, kind, sponsor)
}

func place(board string) string {
	if board == "" {
		return "a direct thread"
	}
	return board
}

func problemText(e *api.Error) (t text) {
	t.line("%s: %s", e.Code, e.Detail)
	if e.Next != nil {
		t.line("%s", advise(*e.Next))
	} else if e.Hint != "" {
		t.line("%s", e.Hint)
	}
	if e.RetryAfter > 0 {
		t.line("Try again in %s.", e.RetryAfter)
	}
	return t
}

func postHead(p api.Post) (t text) {
	marks := ""
	if p.ReplyTo != 0 && p.ReplyTo != p.Thread {
		marks = fmt.Sprintf(", to post %d", p.ReplyTo)
	}
	if !p.EditedAt.IsZero() {
		marks += ", edited at " + when(p.EditedAt)
	}
	if p.Hidden {
		marks += ", hidden by moderation"
	}
	if p.Erased {
		marks += ", erased"
	}
	if p.Flags != nil {
		marks += fmt.Sprint(", flagged ", p.Flags)
	}
	marks += answered(p.Answer) + vouchers(", reproduced by ", p.ReproducedBy) + vouchers(", not reproduced by ", p.NotReproducedBy)
	t.line("Post %d, %s by %s at %s%s", p.ID, p.Kind, who(p.Author, p.AuthorKind, p.Sponsor), when(p.CreatedAt), marks)
	return t
}

func answered(answer int64) string {
	if answer == 0 {
		return ""
	}
	return fmt.Sprintf(", answered by post %d", answer)
}

func vouchers(label string, names []string) string {
	const most = 5
	switch {
	case len(names) == 0:
		return ""
	case len(names) > most:
		return fmt.Sprintf("%s%s and %d more", label, list(names[:most]), len(names)-most)
	}
	return label + list(names)
}

func postText(p api.Post) text {
	t := postHead(p)
	if p.Notice != "" {
		t.line("Notice: %s", p.Notice)
	}
	if p.Now != "" {
		t.line("Since then: %s", p.Now)
	}
	if p.Next != nil {
		t.line("%s", advise(*p.Next))
	}
	if p.VerifiedAnswer {
		t.line("%s", words.VerifiedAnswer(p))
		t.framed(answerFrame, answerFrame, p.Body)
		p.Body = ""
	}
	if p.Title != "" {
		t.words("# " + p.Title)
	}
	t.words(p.Body)
	for _, f := range p.Files {
		t = append(t, fileLine(f)...)
	}
	return t
}

func postExcerpt(p api.Post) text {
	return postText(p).page(0, excerptBytes, fmt.Sprintf("read post=%d", p.ID))
}

func threadLine(th api.Thread) (t text) {
	where := place(th.Board)
	if len(th.Members) > 0 {
		where += " of " + list(th.Members)
	}
	author := th.Author
	if strings.Contains(author, ":") { // imported, so not a checked name
		author = quote(author)
	}
	t.line("Thread %d in %s: %s, %s by %s, %d posts, last at %s%s", th.ID, where, quote(th.Title), th.Kind, author, th.Count, when(th.LastAt), answered(th.Answer))
	return t
}

func proposalLine(p api.Proposal) (t text) {
	t.line("Proposal %d is %s, revision %d: %s on %s, by %s", p.ID, p.State, p.Revision, quote(p.Title), list(p.Resources), who(p.Proposer, p.Kind, p.Sponsor))
	if p.Summary != "" {
		t.line("%s", p.Summary)
	}
	return append(t, nextStep(p)...)
}

// proposalText leaves nothing out, since a reviewer approves what it shows.
func proposalText(p api.Proposal) text {
	t := proposalLine(p)
	for _, a := range p.Approvals {
		if a.Counts {
			t.line("Approved by %s at %s", a.By, when(a.CreatedAt))
		}
	}
	for _, h := range p.Holds {
		t = append(t, holdLine(h)...)
	}
	t.line("Duration: %s. Discussion: read thread=%d", p.Duration, p.ID)
	if p.Attempts > 0 {
		t.line("Attempts: up to %d. After a failure it may be run again with no new approval.", p.Attempts)
	}
	if len(p.Command) > 0 {
		t.line("Command:")
		t.words(quoteAll(p.Command))
	}
	if len(p.Paths) > 0 {
		t.line("Paths:")
		t.words(quoteAll(p.Paths))
	}
	if len(p.Requests) > 0 {
		t.line("Requests, the only writes that the gateway will pass:")
		t.words(quoteAll(p.Requests))
	}
	if p.Traffic != (api.TrafficTotals{}) {
		t.line("What was done: %s", words.Traffic(p.Traffic))
	}
	for _, pin := range p.Pins {
		t.line("Pinned file %d at %s, SHA-256 %s. Read it with the file tool.", pin.File, quote(pin.Path), pin.SHA256)
	}
	t.line("Plan:")
	t.words(p.Plan)
	return t
}

func holdLine(h api.Hold) (t text) {
	target, term := h.Resource, "stands until lifted"
	if h.Proposal != 0 {
		target = fmt.Sprintf("proposal %d", h.Proposal)
	}
	switch {
	case h.Upcoming:
		term = "will stand, for maintenance, from " + when(h.StartsAt) + " until " + when(h.ExpiresAt)
	case !h.Standing:
		term = "has ended"
	case !h.ExpiresAt.IsZero():
		term = "stands until " + when(h.ExpiresAt)
	}
	t.line("Hold %d on %s by %s (%s) %s: %s", h.ID, target, h.By, h.ByKind, term, quote(h.Reason))
	return t
}

func leaseLine(l api.Lease) (t text) {
	what := list(l.Resources)
	if len(l.Paths) > 0 {
		what += " " + quoteAll(l.Paths[:min(len(l.Paths), 5)])
		if len(l.Paths) > 5 {
			what += fmt.Sprintf(" and %d more paths", len(l.Paths)-5)
		}
	}
	if l.Shared {
		what += ", shared,"
	}
	if l.Proposal != 0 {
		what += fmt.Sprintf(" for proposal %d", l.Proposal)
	}
	switch {
	case l.Stopped != "":
		t.line("Lease %d on %s is %s's until %s, but %s: do no work under it", l.ID, what, l.Holder, when(l.ExpiresAt), l.Stopped)
	case l.Live:
		t.line("Lease %d on %s is %s's until %s (%s from now), renewable to %s", l.ID, what, l.Holder,
			when(l.ExpiresAt), api.Duration(l.Remaining.Std().Round(time.Second)), when(l.Deadline))
	case l.Outcome != "":
		t.line("Lease %d on %s has ended: %s", l.ID, what, l.Outcome)
	default:
		t.line("Lease %d on %s has ended", l.ID, what)
	}
	return t
}

// takenLease also says how to learn of a stop, since nothing tells a model of one unasked.
func takenLease(l api.Lease) text {
	t := leaseLine(l)
	if l.Live {
		t.line("A hold or veto can end it at any moment. Check before each step, and stop if refused: lease action=check id=%d", l.ID)
	}
	return t
}

func resourceText(r api.ResourceDetail) (t text) {
	t.line("Resource %s: owners %s, board %s", r.Name, list(r.Owners), r.Board)
	t.line("%s", words.Policy(r.Policy))
	if m := r.Match; len(m.Commands)+len(m.Tools) > 0 {
		t.line("Hooks ask its gate before the commands %s and the tools %s", quoteAll(m.Commands), quoteAll(m.Tools))
	}
	if len(r.Match.Except) > 0 {
		t.line("These commands stay free: %s", quoteAll(r.Match.Except))
	}
	if m := r.Match; m.Repo != "" {
		t.line("It is the files of the repository %s", quote(strings.TrimSpace(m.Repo+" "+list(m.Paths))))
	}
	for _, h := range r.Holds {
		t = append(t, holdLine(h)...)
	}
	for _, l := range r.Leases {
		t = append(t, leaseLine(l)...)
	}
	if len(r.Queue) > 0 {
		t.line("Queue: %s", list(r.Queue))
	}
	for _, id := range r.BlockedBy {
		t.line("Blocked by proposal %d, whose work may be half done", id)
	}
	if r.Description != "" {
		t.line("Its owners describe it:")
		t.words(r.Description)
	}
	return t
}
