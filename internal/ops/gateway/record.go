package gateway

import (
	"strconv"

	"example.org/commons/api"
	"example.org/commons/internal/policy/detect"
)

// Passed puts the passage itself on record, with the upstream's answer.
func (p *Passage) Passed(result string) {
	item := p.item
	item.Result = result
	p.gateway.recorder.Add(item)
}

// Answered is Passed for an HTTP reply. Its size is negative where it is streamed.
func (p *Passage) Answered(status int, size int64) {
	p.item.Bytes = max(size, detect.Streamed)
	p.Passed(strconv.Itoa(status))
}

// Refused puts on record that the passage was refused after all, before anything was sent on.
func (p *Passage) Refused(refusal error) { p.gateway.refused(p.item, refusal) }

// CutInFlight puts on record that a stop ended the passage on its way. begun says that Passed has been called.
func (p *Passage) CutInFlight(begun bool) {
	item := p.inFlight(p.item.What)
	if begun {
		p.gateway.recorder.AddCut(item)
		return
	}
	p.gateway.recorder.Add(item)
}

func (p *Passage) inFlight(what string) api.TrafficItem {
	item := p.about(what, "cut")
	if stop := p.Stop(); stop != nil {
		item.Result = string(stop.Code)
	}
	item.InFlight = true
	return item
}

func (p *Passage) about(what, result string) api.TrafficItem {
	item := p.item
	item.At, item.What, item.Result = p.gateway.engine.Clock.Now(), what, result
	return item
}

// StatementRan puts a statement of a database session on record, with its command tag or SQLSTATE.
func (p *Passage) StatementRan(sql, result string) { p.gateway.recorder.Add(p.about(sql, result)) }

// StatementCut puts on record a statement that was sent on, and whose end was not seen.
func (p *Passage) StatementCut(sql string) { p.gateway.recorder.Add(p.inFlight(sql)) }
