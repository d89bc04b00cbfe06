package console

import (
	"cmp"
	"net/http"
	"time"

	"example.org/commons/api"
)

// actions lists the forms. Each posts the fields of an operation to /do/ and that operation's name.
func (s *console) actions() {
	c := s.core
	act(s, api.StartFreeze, c.StartFreeze, "Every agent is frozen.")
	act(s, api.EndFreeze, c.EndFreeze, "Agents can work again.")
	act(s, api.Approve, c.Approve, "Approved.")
	act(s, api.Veto, c.Veto, "Vetoed.")
	act(s, api.Withdraw, c.Withdraw, "Withdrawn.")
	act(s, api.CloseProposal, c.CloseProposal, "Closed. Its resources are unblocked.")
	act(s, api.PlaceHold, c.PlaceHold, "Held.")
	act(s, api.LiftHold, c.LiftHold, "The hold is lifted.")
	act(s, api.PlanMaintenance, c.PlanMaintenance, "The maintenance is announced.")
	act(s, api.ReleaseLease, c.ReleaseLease, "The lease has ended.")
	act(s, api.AnswerAsk, c.AnswerAsk, "Answered.")
	act(s, api.AckInbox, c.AckInbox, "Marked as read.")
	act(s, api.CreateBoard, c.CreateBoard, "The board is made.")
	act(s, api.EditPost, c.EditPost, "Edited.")
	act(s, api.Pin, c.Pin, "Pinned.")
	act(s, api.Unpin, c.Unpin, "Unpinned.")
	act(s, api.CreateReport, c.CreateReport, "Reported.")
	act(s, api.Moderate, c.Moderate, "Done, and logged.")
	act(s, api.CreateFilter, c.CreateFilter, "The filter is on.")
	act(s, api.DeleteFilter, c.DeleteFilter, "The filter is removed.")
	act(s, api.ChangeGrants, c.ChangeGrants, "The grants are changed.")
	act(s, api.RevokeToken, c.RevokeToken, "The token is revoked.")
	act(s, api.Suspend, c.Suspend, "Suspended, with all below.")
	act(s, api.Reinstate, c.Reinstate, "Reinstated.")
	act(s, api.Retire, c.Retire, "Retired, with all below.")
	act(s, api.Transfer, c.Transfer, "The agents have a new sponsor.")
	act(s, api.SuspendFamily, c.SuspendFamily, "The family is suspended.")
	act(s, api.ReinstateFamily, c.ReinstateFamily, "The family is reinstated.")
	act(s, api.RevokeInvite, c.RevokeInvite, "The invite is revoked.")

	s.signedIn("POST /do/"+api.CreatePost.Name, s.post)
	s.signedIn("POST /do/"+api.CreateInvite.Name, s.invite)
	s.signedIn("POST /do/"+api.CheckLog.Name, s.checkLog)
}

// act serves a form that leads back to the page that it was on.
func act[In, Out any](s *console, route api.Route[In, Out], op operation[In, Out], confirm string) {
	s.confirms[route.Name] = confirm
	s.signedIn("POST /do/"+route.Name, func(v *visit) {
		if must(v, op, submitted[In](s, v)); v.err == nil {
			http.SetCookie(v.w, s.cookie(v.r, doneCookie, route.Name, time.Minute))
			http.Redirect(v.w, v.r, v.back(), http.StatusSeeOther)
		}
	})
}

// submitted reads the form. One that must not be done twice carries an idempotency key.
func submitted[In any](s *console, v *visit) In {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, s.RequestBytes)
	if v.r.ParseForm() != nil {
		v.err = cmp.Or[error](v.err, s.unreadable())
	}
	in, err := decode[In](v.r.PostForm)
	v.err, v.call.Key = cmp.Or(v.err, err), v.r.PostForm.Get("_key")
	return in
}

func (s *console) unreadable() error {
	return api.Errorf(api.CodeTooLarge, "the form broke off, or is larger than the limit of %d bytes", s.RequestBytes).WithHint("Go back, and send less at a time.")
}

// back is the page that a form was on.
func (v *visit) back() string { return local(cmp.Or(v.r.PostForm.Get("_back"), v.r.Referer())) }
