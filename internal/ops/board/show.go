package board

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// ShowPost shows a post of a thread that the caller can read.
func ShowPost(v *engine.View, id int64, t policy.Thread) (api.Post, error) {
	p, err := v.Tx.Post(id)
	if err != nil {
		return api.Post{}, err
	}
	return showLoaded(v, p, t)
}

// showForReading is ShowPost for a reader who may act on what the post says.
func showForReading(v *engine.View, id int64, t policy.Thread) (api.Post, error) {
	p, err := v.Tx.Post(id)
	if err != nil {
		return api.Post{}, err
	}
	return showUpToDate(v, p, t)
}

func showUpToDate(v *engine.View, p store.Post, t policy.Thread) (api.Post, error) {
	out, err := showLoaded(v, p, t)
	if err != nil || policy.IsTalk(p.Kind) && p.Kind != api.PostTask && t.Kind != api.PostAsk {
		return out, err
	}
	err = v.BringUpToDate(&out)
	return out, err
}

func showLoaded(v *engine.View, p store.Post, t policy.Thread) (api.Post, error) {
	out := api.Post{
		ID: p.ID, Thread: p.Thread, Board: t.Board, Kind: p.Kind, Author: p.Actor, AuthorKind: api.System,
		Notice: p.Notice, Next: p.Next, ReplyTo: p.ReplyTo, CreatedAt: p.At, EditedAt: p.EditedAt, Hidden: p.Hidden, Erased: p.Erased,
		Version: p.Version,
	}
	switch {
	case !p.ImportedAt.IsZero():
		out.Author, out.AuthorKind = policy.Byline(p.Byline), api.Imported
		out.Imported, out.CreatedAt = true, p.ImportedAt
	case p.Actor != policy.SystemName:
		author, err := v.Tx.Lineage(p.Actor)
		if err != nil {
			return out, err
		}
		out.AuthorKind, out.Sponsor = author.Self().Kind, author.Sponsor()
	}
	if v.Actor.Concealed(p.Hidden, t) {
		return out, nil
	}
	out.Title, out.Body = p.Title, p.Body
	out.Flags = policy.Flags(p.Title + "\n" + p.Body)
	if p.HasFiles {
		attached, err := v.Tx.FilesOf(p.ID)
		if err != nil {
			return out, err
		}
		for _, f := range attached {
			out.Files = append(out.Files, f.File)
		}
	}
	return withMarks(v, out)
}

// withMarks adds what others have said of a question or a finding.
func withMarks(v *engine.View, p api.Post) (api.Post, error) {
	if p.Kind == api.PostQuestion {
		t, err := v.Tx.ThreadOf(p.ID)
		p.Answer = t.Answer
		return p, err
	}
	if p.Kind != api.PostFinding {
		return p, nil
	}
	marks, err := v.Tx.Reproductions(p.ID)
	for _, m := range marks {
		if m.Reproduced {
			p.ReproducedBy = append(p.ReproducedBy, m.Principal)
		} else {
			p.NotReproducedBy = append(p.NotReproducedBy, m.Principal)
		}
	}
	return p, err
}
