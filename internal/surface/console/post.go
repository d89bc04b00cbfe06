package console

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"example.org/commons/api"
	"example.org/commons/internal/surface/httpio"
)

// post uploads a form's files, posts it, and leads to the new post.
func (s *console) post(v *visit) {
	if v.r.Header.Get("Content-Type") != "application/x-www-form-urlencoded" {
		v.r.PostForm, v.err = s.readParts(v)
	}
	posted := must(v, api.CreatePost, submitted[api.PostRequest](s, v))
	switch {
	case v.err != nil:
	case len(posted.Warnings) > 0:
		s.show(v, page{Template: "posted", Section: "boards", Title: "Posted", Data: posted})
	default:
		http.Redirect(v.w, v.r, postLink(posted.ID), http.StatusSeeOther)
	}
}

// readParts streams each file to the node, and gives the form with the uploads' ids in their place.
func (s *console) readParts(v *visit) (url.Values, error) {
	const mostParts = 40
	body, done := httpio.LongBody(v.w, v.r)
	defer done()
	v.r.Body = io.NopCloser(body)
	form, room := url.Values{}, s.RequestBytes
	parts, err := v.r.MultipartReader()
	for i := 0; err == nil && i < mostParts; i++ {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return form, nil
		} else if err != nil {
			break
		}
		if part.FileName() != "" {
			file, err := s.node.Files.Upload(v.r.Context(), v.call, api.UploadRequest{Name: part.FileName()}, part)
			if err != nil {
				return form, err
			}
			form.Set("files", form.Get("files")+" "+strconv.FormatInt(file.ID, 10))
			continue
		}
		value, err := io.ReadAll(io.LimitReader(part, room+1))
		if room -= int64(len(value)); err != nil || room < 0 {
			break
		}
		form.Add(part.FormName(), string(value))
	}
	return form, s.unreadable()
}
