package console

import (
	"cmp"
	"net/http"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
)

// confirms has what to tell the visitor after each form that leads back to its page. An operation that is not here has no such form.
var confirms = map[string]string{
	api.StartFreeze.Name:      "Every agent is frozen.",
	api.EndFreeze.Name:        "The freeze of all agents has ended.",
	api.Approve.Name:          "Approved.",
	api.Veto.Name:             "Vetoed.",
	api.Withdraw.Name:         "Withdrawn.",
	api.CloseProposal.Name:    "Closed. Its resources are unblocked.",
	api.PlaceHold.Name:        "Held.",
	api.LiftHold.Name:         "The hold is lifted.",
	api.PlanMaintenance.Name:  "The maintenance is announced.",
	api.ReleaseLease.Name:     "The lease has ended.",
	api.AnswerAsk.Name:        "Answered.",
	api.AckInbox.Name:         "Marked as read.",
	api.CreateBoard.Name:      "The board is made.",
	api.EditPost.Name:         "Edited.",
	api.Pin.Name:              "Pinned.",
	api.Unpin.Name:            "Unpinned.",
	api.CreateReport.Name:     "Reported.",
	api.Moderate.Name:         "Done, and logged.",
	api.CreateFilter.Name:     "The filter is on.",
	api.RunFilter.Name:        "The filter is running over past posts.",
	api.DeleteFilter.Name:     "The filter is removed.",
	api.ChangeGrants.Name:     "The grants are changed.",
	api.RevokeToken.Name:      "The token is revoked.",
	api.Suspend.Name:          "Suspended, with all below.",
	api.Reinstate.Name:        "Reinstated.",
	api.Retire.Name:           "Retired, with all below.",
	api.Transfer.Name:         "The agents have a new sponsor.",
	api.SuspendFamily.Name:    "The family is suspended.",
	api.ReinstateFamily.Name:  "The family is reinstated.",
	api.RevokeInvite.Name:     "The invite is revoked.",
	api.SaveFinding.Name:      "The evidence is saved, and attached to the thread.",
	api.DenyFinding.Name:      "The route now refuses the place.",
	api.WriteFinding.Name:     "Each agent has been written to.",
	api.SuspendFinding.Name:   "The agents are suspended.",
	api.ReinstateFinding.Name: "The agents are reinstated.",
	api.ExpectFinding.Name:    "The place is expected, and will stay quiet.",
	api.WatchFinding.Name:     "The place is watched again.",
	api.CloseSpace.Name:       "The space is closed.",
	api.CreateAsk.Name:        "Asked. The answer will come to your inbox.",

	api.CreateTask.Name:   "The task is filed.",
	api.ChangeTask.Name:   "The task is changed.",
	api.TakeTask.Name:     "The task is yours.",
	api.FinishTask.Name:   "The task is done.",
	api.ReleaseTask.Name:  "The task is ready for another.",
	api.HandOverTask.Name: "The task is handed over.",
	api.DropTask.Name:     "The task is dropped.",

	api.StartFreeze.Name + inSpace: "That space is frozen. Agents outside it work on.",
	api.EndFreeze.Name + inSpace:   "That space's freeze has ended.",
}

// inSpace marks what to tell when the form named a space.
const inSpace = " in a space"

// actions serves a form for each operation that has one. It posts the operation's fields to /do/ and its name.
func (s *console) actions() {
	ownPage := map[string]func(*visit){api.CreatePost.Name: s.post, api.CreateInvite.Name: s.invite, api.CheckLog.Name: s.checkLog}
	ownPage[api.CreateSpace.Name], ownPage[api.WipeSpace.Name] = s.createSpace, s.wipeSpace
	ownPage[api.ChangeTask.Name] = s.changeTask
	for _, op := range s.node.Operations() {
		name := op.Describe().Name
		if serve := ownPage[name]; serve != nil {
			s.signedIn("POST /do/"+name, serve)
		} else if confirms[name] != "" {
			s.signedIn("POST /do/"+name, func(v *visit) { s.act(v, op) })
		}
	}
}

// act performs a form's operation, and leads back to the page that the form was on.
func (s *console) act(v *visit, op engine.Operation) {
	in := op.Describe().NewInput()
	if s.readForm(v, in); v.err != nil {
		return
	}
	if _, v.err = op.Invoke(v.r.Context(), s.node.Engine, v.call, in); v.err != nil {
		return
	}
	done := op.Describe().Name
	if v.r.PostForm.Get("space") != "" {
		done += inSpace
	}
	s.confirm(v, done)
}

// confirm leads back to the page that the form was on, which then says what was done.
func (s *console) confirm(v *visit, done string) {
	http.SetCookie(v.w, s.cookie(v.r, doneCookie, done, time.Minute))
	http.Redirect(v.w, v.r, v.back(), http.StatusSeeOther)
}

func submitted[In any](s *console, v *visit) (in In) {
	s.readForm(v, &in)
	return in
}

// readForm reads the form into an operation's input. One that must not be done twice carries an idempotency key.
func (s *console) readForm(v *visit, in any) {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, s.RequestBytes)
	if v.r.ParseForm() != nil {
		v.fail(s.unreadable())
		return
	}
	v.call.Key = v.r.PostForm.Get("_key")
	v.fail(decode(v.r.PostForm, in))
}

func (s *console) unreadable() error {
	return api.Errorf(api.CodeTooLarge, "the form broke off, or is larger than the limit of %d bytes", s.RequestBytes).WithHint("Go back, and send less at a time.")
}

// back is the page that a form was on.
func (v *visit) back() string { return local(cmp.Or(v.r.PostForm.Get("_back"), v.r.Referer())) }
