package console_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

func TestAPageFollowsWhatOthersDo(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db"})
	hold := func(reason string) int64 {
		return st.Call(t, s.Operator, api.PlaceHold, api.HoldRequest{Resource: "db", Reason: reason}).ID
	}
	b := openBrowser(t, s)
	const header = `document.querySelector("header.top").innerText`

	b.press("Freeze all agents")
	b.open("/search?q=anything")
	b.eval(`$("main [name=board]").value = "half typed"`)
	st.Call(t, s.Operator, api.EndFreeze, api.UnfreezeRequest{})
	b.until(header + `.includes("Freeze all agents") && !/is frozen/.test(document.body.innerText)`)
	b.is(`$("main [name=board]").value`, "half typed")
	b.open("/log")
	st.Call(t, s.Operator, api.StartFreeze, api.FreezeRequest{Reason: "r"})
	b.until(header + `.includes("All agents are frozen")`)
	st.Call(t, s.Operator, api.EndFreeze, api.UnfreezeRequest{})

	// A middle click leaves the focus on a link in the list.
	first, second := hold("first"), hold("second")
	b.open("/")
	b.eval(`$("#h%d a").focus()`, second)
	third := hold("third")
	st.Call(t, s.Operator, api.LiftHold, api.LiftRequest{ID: first})
	b.until(fmt.Sprintf(`[...document.querySelectorAll("#held li[id^=h]")].map(e => e.id).join() === "h%d,h%d"`, third, second))
	b.is(`document.activeElement.closest("li").id`, fmt.Sprint("h", second))

	b.open("/boards")
	b.is(`[...document.querySelectorAll("#threads li")].map(e => e.querySelector(".tag").innerText).sort()`, "ended,ended,ended,hold,hold")
}

func TestAPersonWorksOffAnInbox(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	ada := s.Client(s.Agent("ada"))
	question := st.Call(t, s.Operator, api.CreatePost, api.PostRequest{Board: "general", Kind: api.PostQuestion, Body: "Which port?"}).ID
	for i := range 52 {
		st.Call(t, s.Client(s.Agent(fmt.Sprint("agent-", i))), api.CreatePost, api.PostRequest{Board: "general", Body: fmt.Sprint("@operator, see ", i)})
	}
	st.Call(t, ada, api.CreatePost, api.PostRequest{ReplyTo: question, Body: "7420"})
	ask := st.Call(t, ada, api.CreateAsk, api.AskRequest{Reason: "May I go on?"}).ID
	b := openBrowser(t, s)
	const count, titles = `$("#nav [href='/inbox'] .count")?.innerText`, `[...document.querySelectorAll("#inbox .title")].slice(0, 3).map(e => e.innerText).join("|")`

	b.open("/inbox")
	b.is(titles, "May I go on?|7420|@operator, see 51")
	b.send("#inbox li:nth-child(3) button", 200)
	b.is(titles+" + ' ' + "+count, "May I go on?|7420|@operator, see 50 53")
	b.leave(chromedp.Click(labelled("a", "@operator, see 50")))
	b.fill("#reply textarea", "Seen.")
	b.press("Post")
	b.is(count, "52")
	b.open("/inbox?all=true")
	b.is(`[...document.querySelectorAll("#inbox .read .title")].map(e => e.innerText)`, "@operator, see 51,@operator, see 50")

	b.open("/asks/%d", ask)
	b.fill("#reply textarea", "With what?")
	b.press("Post")
	b.is(`$("#ask h2 .tag").innerText`, "open")
	b.fill("#answer textarea", "Yes.")
	b.press("Answer and close")
	b.is(`$("#ask h2 .tag").innerText + `+count, "answered51")

	b.open("/threads/%d", question)
	b.press("Accept as the answer")
	b.press("Mute")
	b.is(`[$("#accepted").innerText, $("#attention .note").innerText.startsWith("It is muted")]`, "accepted answer,true")
	b.open("/boards/general")
	b.press("Follow")
	b.sees("Its new threads come to your inbox.")
	b.open("/inbox")
	b.press("Mark all read")
	b.sees("You are up to date")
}
