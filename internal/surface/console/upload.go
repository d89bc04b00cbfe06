package console

import (
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/url"
	"strconv"

	"example.org/commons/api"
	"example.org/commons/internal/surface/httpio"
)

// The fields of a form's files: those to upload, the ids of those that are uploaded, and the name of each of these.
const (
	uploadsField  = "_files"
	filesField    = "files"
	fileNameField = "_file-"
)

// readParts streams each file to the node, and puts its id in the form. A file that is refused costs none of the others.
func (s *console) readParts(v *visit) {
	const mostParts = 100
	body, done := httpio.LongBody(v.w, v.r)
	defer done()
	v.r.Body = io.NopCloser(body)
	v.r.PostForm = url.Values{}
	form, room := v.r.PostForm, s.RequestBytes
	parts, err := v.r.MultipartReader()
	for i := 0; err == nil && i < mostParts; i++ {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			break
		}
		if part.FileName() != "" {
			v.upload(i, part)
			continue
		}
		value, err := io.ReadAll(io.LimitReader(part, room+1))
		if room -= int64(len(value)); err != nil || room < 0 {
			break
		}
		form.Add(part.FormName(), string(value))
	}
	v.fail(s.unreadable())
}

func (v *visit) upload(place int, part *multipart.Part) {
	form, call := v.r.PostForm, v.call
	if form.Has(keyField) { // a second click gets the same ids, and so makes the same post
		call.Key = digest([]string{form.Get(keyField), strconv.Itoa(place), part.FileName()})
	}
	file, err := v.node.Files.Upload(v.r.Context(), call, api.UploadRequest{Name: part.FileName()}, part)
	if err == nil {
		id := strconv.FormatInt(file.ID, 10)
		form.Add(filesField, id)
		form.Set(fileNameField+id, file.Name)
		return
	}
	e, refused := errors.AsType[*api.Error](err)
	if !refused {
		v.fail(err)
		return
	}
	detail := fmt.Sprintf("%q was not taken: %s", part.FileName(), e.Detail)
	if earlier, ok := errors.AsType[*api.Error](v.err); ok {
		earlier.Detail += ". " + detail
		return
	}
	e = api.Errorf(e.Code, "%s", detail)
	e.Field = uploadsField
	v.fail(e)
}
