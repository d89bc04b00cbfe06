package client

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"

	"example.org/commons/api"
)

// Upload sends content as a file. If content can seek, failures are retried as
// [Call] does, from where it stood. No timeout applies but that of ctx.
func Upload(ctx context.Context, c *Client, in api.UploadRequest, content io.Reader, opts ...Option) (api.File, error) {
	req, err := encode(http.MethodGet, api.UploadFile.Path, in) // which puts the fields in the query
	if err != nil {
		return api.File{}, err
	}
	req.method, c = api.UploadFile.Method, c.with(opts)
	if c.timeout = 0; c.key == "" {
		c.key = rand.Text()
	}
	req.stream = func() io.Reader { return io.NopCloser(content) }
	if section := remainder(content); section != nil {
		// A failed attempt may still be reading, so each has a reader of its own.
		req.stream = func() io.Reader { return io.NewSectionReader(section, 0, section.Size()) }
	} else {
		c.retries = 0
	}
	body, err := c.send(ctx, req)
	if err != nil {
		return api.File{}, err
	}
	return decode[api.File](body)
}

// remainder gives what is left of r in a form that can be read again, or nil.
func remainder(r io.Reader) *io.SectionReader {
	file, ok := r.(interface {
		io.Seeker
		io.ReaderAt
	})
	if !ok {
		return nil
	}
	from, fromErr := file.Seek(0, io.SeekCurrent)
	end, endErr := file.Seek(0, io.SeekEnd)
	if fromErr != nil || endErr != nil || end <= from { // a device may claim to be empty
		return nil
	}
	return io.NewSectionReader(file, from, end-from)
}

// Download performs a route whose reply is a stream, which the caller must
// close. Failures are retried until the stream begins. No timeout applies but that of ctx.
func Download[In any](ctx context.Context, c *Client, route api.Route[In, api.Bytes], in In, opts ...Option) (stream io.ReadCloser, err error) {
	req, err := encode(route.Method, route.Path, in)
	if err != nil {
		return nil, err
	}
	c = c.with(opts)
	c.timeout, req.take = 0, func(body io.ReadCloser) { stream = body }
	_, err = c.send(ctx, req)
	return stream, err
}
