package pgproxy

import "fmt"

const (
	// mostPreparedBytes bounds what a session remembers of its statements. Beyond it, the record has a name in place of a text.
	mostPreparedBytes = 1 << 20
	entryBytes        = 128
)

// prepared has the text of each of a session's statements and portals, for the record.
type prepared struct {
	texts map[object]string
	bytes int
}

// set gives the text that the object had. With "" it forgets the object.
func (p *prepared) set(o object, sql string) (before string) {
	before = p.forget(o)
	if sql == "" {
		return before
	}
	p.bytes += entryBytes + len(sql)
	if p.bytes > mostPreparedBytes {
		p.makeRoom()
	}
	p.texts[o] = sql
	return before
}

func (p *prepared) forget(o object) string {
	sql, known := p.texts[o]
	if known {
		delete(p.texts, o)
		p.bytes -= entryBytes + len(sql)
	}
	return sql
}

// makeRoom forgets whichever come first.
func (p *prepared) makeRoom() {
	for o := range p.texts {
		if p.bytes <= mostPreparedBytes {
			return
		}
		p.forget(o)
	}
}

// text names an object that is not known, such as one that was made in SQL.
func (p *prepared) text(o object) string {
	switch sql, known := p.texts[o]; {
	case known:
		return sql
	case o.portal:
		return fmt.Sprintf("(the portal %q)", o.name)
	}
	return fmt.Sprintf("(the prepared statement %q)", o.name)
}
